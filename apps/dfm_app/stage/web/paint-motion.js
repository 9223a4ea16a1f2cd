// What follows from a run: particles, trails, whole paths, the field and the σ1 circle.
import { BEHIND, INSIDE, OPEN } from "./land.js";
import { colourAt, frameAt } from "./picture.js";

const TRAIL = 0.09;
const TRAIL_STEPS = 3;
const WHOLE_PATHS = 120;

/** `images[cover][q]` is the marker of condition q under that cover, unless each particle has its `own`. */
export function paintParticles(pen, tracks, t, images, alpha, own = null) {
  // On whole device pixels an image is copied rather than resampled, which is quicker and sharper.
  const ratio = devicePixelRatio;
  pen.save();
  pen.resetTransform();
  pen.globalAlpha = alpha;
  for (let q = 0; q < tracks.conditions; q++) {
    const now = tracks.at(q, t);
    for (const cover of [INSIDE, BEHIND, OPEN]) {
      const half = (own?.[0] ?? images[cover][q]).width / 2;
      // Behind the mountain only some outlines show, or their overlap would look solid.
      for (let i = 0; i < tracks.each; i += cover === BEHIND ? 8 : 1) {
        if (now.covers[i] !== cover) continue;
        const image = own?.[q * tracks.each + i] ?? images[cover][q];
        pen.drawImage(image, Math.round(now[3 * i] * ratio - half), Math.round(now[3 * i + 1] * ratio - half));
      }
    }
  }
  pen.restore();
}

/** Stroke the first `count` particles through `moments`, as hairlines, which are by far the cheapest lines. */
function strokeThrough(pen, moments, count, hidden = false) {
  pen.lineWidth = 1 / devicePixelRatio;
  pen.beginPath();
  for (let i = 0; i < 3 * count; i += 3) {
    if ((moments[0].covers[i / 3] !== OPEN) !== hidden) continue;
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

/** Some whole paths: in the colours of time, or as faint guides in each condition's colour. */
export function paintPaths(pen, tracks, { style, onTerrain }, byTime, alpha) {
  const count = Math.min(Math.ceil(WHOLE_PATHS / tracks.conditions / (byTime ? 1 : 2)), tracks.each);
  const times = Array.from({ length: tracks.frames }, (_, frame) => frame / (tracks.frames - 1));
  for (let q = 0; q < tracks.conditions; q++) {
    const moments = times.map((t) => tracks.at(q, t));
    for (let frame = 1; frame < tracks.frames; frame++) {
      pen.strokeStyle = byTime ? `rgb(${colourAt(style.timeColours, times[frame])})` : style.colours[q];
      // What the ground hides is fainter, and broken into dashes.
      for (const hidden of frame % 2 ? [false, true] : [false]) {
        pen.globalAlpha = hairline(alpha * (byTime ? 0.6 : onTerrain ? 0.18 : 0.14) * (hidden ? 0.25 : 1));
        strokeThrough(pen, moments.slice(frame - 1, frame + 1), count, hidden);
      }
    }
  }
}

export function paintGhost(pen, tracks, colour) {
  Object.assign(pen, { strokeStyle: colour, globalAlpha: hairline(0.45) }).setLineDash([4, 3]);
  for (let q = 0; q < tracks.conditions; q++) {
    const moments = Array.from({ length: tracks.frames }, (_, frame) => tracks.at(q, frame / (tracks.frames - 1)));
    strokeThrough(pen, moments, Math.min(Math.ceil(WHOLE_PATHS / tracks.conditions / 3), tracks.each));
  }
  pen.setLineDash([]);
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
  pen.font = `600 ${12 * theme.large}px system-ui, sans-serif`;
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
