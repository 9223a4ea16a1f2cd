// The probe: a traced point, and the training velocities at a spot.
import { frameAt } from "./picture.js";

const REACH = 15;
const MOST_ARROWS = 40;
/** An arrow is as long as the way that its velocity covers in this much of t. */
const ARROW_TIME = 0.3;

/** Each particle of some paths at time t, as {q, point, velocity} in the scene's units. */
export function particlesAt({ shape: [frames, conditions, each, dim], values }, t) {
  const [frame, share] = frameAt(t, frames);
  return Array.from({ length: conditions * each }, (_, i) => {
    const [from, to] = [frame, frame + 1].map((f) => values.subarray((f * conditions * each + i) * dim).subarray(0, dim));
    const point = Array.from(from, (value, k) => value + share * (to[k] - value));
    return { q: Math.floor(i / each), point, velocity: Array.from(from, (value, k) => (to[k] - value) * (frames - 1)) };
  });
}

/** Stroke with a rim of the paper's colour, which keeps a line clear of the particles under it. */
function strokeClear(pen, path, width, theme) {
  Object.assign(pen, { globalAlpha: 1, lineCap: "round", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: theme.paper, lineWidth: (width + 3) * theme.large }).stroke(path);
  Object.assign(pen, { strokeStyle: theme.ink, lineWidth: width * theme.large }).stroke(path);
}

function disc([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

export function paintTrace(pen, tracks, t, theme) {
  const line = new Path2D();
  for (let frame = 0; frame < tracks.frames; frame++) line.lineTo(...tracks.at(0, frame / (tracks.frames - 1)).slice(0, 2));
  strokeClear(pen, line, 2, theme);
  for (const [time, radius, fill] of [[0, 4, theme.paper], [1, 2, theme.ink], [t, 5, theme.ink]]) {
    const dot = disc(tracks.at(0, time), radius * theme.large);
    strokeClear(pen, dot, 2, theme);
    Object.assign(pen, { fillStyle: fill }).fill(dot);
  }
}

function arrow(lens, point, velocity, head) {
  const [x0, y0] = lens.project(...point);
  const [x1, y1] = lens.project(...point.map((value, k) => value + ARROW_TIME * velocity[k]));
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const [dx, dy] = [x1 - x0, y1 - y0].map((d) => (d / length) * Math.min(head, length / 2));
  return new Path2D(`M${x0} ${y0}L${x1} ${y1}m${-dx - dy / 2} ${dx / 2 - dy}L${x1} ${y1}l${dy / 2 - dx} ${-dy - dx / 2}`);
}

/** The velocities that training shows the field near a spot, and their mean, which is what it can learn. */
export function paintVelocities(pen, interpolant, spot, t, lens, colours, theme, pinned) {
  const [x, y, scale] = lens.project(...spot);
  const reach = REACH * theme.large;
  const away = ({ point }) => scale * Math.hypot(...point.map((value, k) => value - (spot[k] ?? value)));
  const near = particlesAt(interpolant, t).filter((particle) => away(particle) <= reach);
  if (!near.length && !pinned) return;
  if (near.length) Object.assign(pen, { globalAlpha: 0.5, fillStyle: theme.paper }).fillRect(0, 0, lens.width, lens.height);
  Object.assign(pen, { globalAlpha: 0.7, strokeStyle: theme.ink, lineWidth: 1 }).stroke(disc([x, y], reach));
  Object.assign(pen, { globalAlpha: 0.8, lineWidth: 1.2 * theme.large });
  for (const { q, point, velocity } of near.filter((_, i) => i % Math.ceil(near.length / MOST_ARROWS) === 0)) {
    Object.assign(pen, { strokeStyle: colours[q] }).stroke(arrow(lens, point, velocity, 6 * theme.large));
  }
  if (near.length) {
    const mean = (part) => near[0].point.map((_, k) => near.reduce((sum, one) => sum + one[part][k], 0) / near.length);
    strokeClear(pen, arrow(lens, mean("point"), mean("velocity"), 11 * theme.large), 3, theme);
  }
  const words = near.length ? `Bold: the mean of ${near.length} training velocities` : "No training path is in the circle";
  Object.assign(pen, { font: `600 ${12 * theme.large}px system-ui, sans-serif`, textAlign: "center", globalAlpha: 1 });
  const label = [words, lens.width / 2, lens.height - 22 * theme.large, lens.width - 8];
  Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 4 }).strokeText(...label);
  Object.assign(pen, { fillStyle: theme.ink }).fillText(...label);
}
