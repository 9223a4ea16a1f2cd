// What follows from a run: particles, trails, whole paths, the field and the σ1 circle.
import { frameAt } from "./picture.js";

const TRAIL = 0.09;
const TRAIL_STEPS = 3;
const WHOLE_PATHS = 120;

export function paintParticles(pen, tracks, t, images, alpha) {
  // On whole device pixels an image is copied rather than resampled, which is quicker and sharper.
  const ratio = devicePixelRatio;
  pen.save();
  pen.resetTransform();
  pen.globalAlpha = alpha;
  for (let q = 0; q < tracks.conditions; q++) {
    const [now, half] = [tracks.at(q, t), images[q].width / 2];
    for (let i = 0; i < now.length; i += 3) {
      pen.drawImage(images[q], Math.round(now[i] * ratio - half), Math.round(now[i + 1] * ratio - half));
    }
  }
  pen.restore();
}

/** Stroke the first `count` particles through `moments`, as hairlines, which are by far the cheapest lines. */
function strokeThrough(pen, moments, count) {
  pen.lineWidth = 1 / devicePixelRatio;
  pen.beginPath();
  for (let i = 0; i < 3 * count; i += 3) {
    pen.moveTo(moments[0][i], moments[0][i + 1]);
    for (let m = 1; m < moments.length; m++) pen.lineTo(moments[m][i], moments[m][i + 1]);
  }
  pen.stroke();
}

const hairline = (alpha) => Math.min(alpha * devicePixelRatio, 1);

export function paintTrails(pen, tracks, t, colours, alpha) {
  for (let q = 0; q < tracks.conditions; q++) {
    pen.strokeStyle = colours[q];
    for (let step = 0; step < TRAIL_STEPS; step++) {
      const times = [step, step + 1].map((k) => Math.max(t - (TRAIL * k) / TRAIL_STEPS, 0));
      pen.globalAlpha = hairline(0.3 * alpha * (1 - step / TRAIL_STEPS));
      strokeThrough(pen, times.map((time) => tracks.at(q, time)), tracks.each);
    }
  }
}

function colourAt(colours, t) {
  const [stop, share] = frameAt(t, colours.length);
  const channels = (hex) => [1, 3, 5].map((k) => parseInt(hex.slice(k, k + 2), 16));
  const to = channels(colours[stop + 1]);
  return `rgb(${channels(colours[stop]).map((from, k) => Math.round(from + share * (to[k] - from)))})`;
}

/** Some whole paths: in the colours of time, or as faint guides in each condition's colour. */
export function paintPaths(pen, tracks, style, byTime, alpha) {
  const count = Math.min(Math.ceil(WHOLE_PATHS / tracks.conditions / (byTime ? 1 : 2)), tracks.each);
  const times = Array.from({ length: tracks.frames }, (_, frame) => frame / (tracks.frames - 1));
  pen.globalAlpha = hairline(alpha * (byTime ? 0.6 : 0.14));
  for (let q = 0; q < tracks.conditions; q++) {
    const moments = times.map((t) => tracks.at(q, t));
    for (let frame = 1; frame < tracks.frames; frame++) {
      pen.strokeStyle = byTime ? colourAt(style.timeColours, times[frame]) : style.colours[q];
      strokeThrough(pen, moments.slice(frame - 1, frame + 1), count);
    }
  }
}

export function paintField(pen, { grid, arrows, taught }, t, lens, colour) {
  const [frames, count, dim] = arrows.shape;
  const [frame, share] = frameAt(t, frames);
  const now = (values, i, width) => {
    const before = values[frame * count * width + i];
    return before + share * (values[(frame + 1) * count * width + i] - before);
  };
  const [faint, firm] = [new Path2D(), new Path2D()];
  for (let i = 0; i < count; i++) {
    const spot = Array.from(grid.values.subarray(i * dim, (i + 1) * dim));
    const end = (sign) => lens.project(...spot.map((v, k) => v + (sign / 2) * now(arrows.values, i * dim + k, dim)));
    const [[x0, y0], [x1, y1]] = [end(-1), end(1)];
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    const [dx, dy] = [x1 - x0, y1 - y0].map((d) => (d / length) * Math.min(4.5, length / 2));
    const path = now(taught.values, i, 1) > 0.4 ? firm : faint;
    path.moveTo(x0, y0);
    path.lineTo(x1, y1);
    path.moveTo(x1 - dx - dy / 2, y1 - dy + dx / 2);
    path.lineTo(x1, y1);
    path.lineTo(x1 - dx + dy / 2, y1 - dy - dx / 2);
  }
  pen.strokeStyle = colour;
  for (const [path, alpha, width] of [[faint, hairline(0.2), 1 / devicePixelRatio], [firm, 0.9, 1.3]]) {
    pen.globalAlpha = alpha;
    pen.lineWidth = width;
    pen.stroke(path);
  }
}

/** A circle of radius σ1 that rides on each condition's most central particle. */
export function paintSigma(pen, tracks, riders, t, sigma, theme) {
  pen.globalAlpha = 0.9;
  pen.strokeStyle = pen.fillStyle = theme.ink;
  pen.lineWidth = 1;
  pen.font = "600 12px system-ui, sans-serif";
  for (let q = 0; q < tracks.conditions; q++) {
    const rider = 3 * riders[q];
    const [x, y, scale] = tracks.at(q, t).subarray(rider, rider + 3);
    pen.beginPath();
    pen.arc(x, y, sigma * scale, 0, 2 * Math.PI);
    if (q === 0) {
      pen.moveTo(x, y);
      pen.lineTo(x + sigma * scale, y);
      pen.fillText("σ1", x + sigma * scale + 3, y + 4);
    }
    pen.stroke();
  }
}
