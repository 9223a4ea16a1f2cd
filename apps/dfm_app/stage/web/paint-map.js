// The map layer: particles in the colour of their starting place, a grid that the flow warps, and errors.
import { clamp } from "./dom.js";
import { markerImage } from "./markers.js";

const SHADES = 5;
const ERRORS_FROM = 0.85;
const images = new Map();

/** Left to right runs from dark green to light pink, and bottom to top from blue to yellow. The change in
 * lightness keeps the first axis readable without red–green vision. */
function colourOf(across, up) {
  return `oklab(${0.68 + 0.15 * across} ${0.17 * across} ${0.18 * up})`;
}

/** A marker for each particle of each condition, from the first frame of some paths. */
export function markersByStart({ shape: [, conditions, each, dim], values }, style, large) {
  const count = conditions * each;
  const [across, up] = [0, 1].map((axis) => {
    const starts = Array.from({ length: count }, (_, i) => values[i * dim + axis]);
    const mean = starts.reduce((sum, value) => sum + value) / count;
    const spread = Math.hypot(...starts.map((value) => value - mean)) / Math.sqrt(count) || 1;
    return starts.map((value) => Math.round(SHADES * clamp((value - mean) / (1.3 * spread), -1, 1)) / SHADES);
  });
  return across.map((_, i) => {
    const [q, colour] = [Math.floor(i / each), colourOf(across[i], up[i])];
    const key = `${devicePixelRatio} ${large} ${q} ${colour}`;
    if (!images.has(key)) images.set(key, markerImage(style, q, 8 * large, false, null, colour));
    return images.get(key);
  });
}

export function paintGrid(pen, tracks, edges, t, colour, alpha) {
  const now = tracks.at(0, t);
  pen.beginPath();
  for (const [from, to] of edges) {
    pen.moveTo(now[3 * from], now[3 * from + 1]);
    pen.lineTo(now[3 * to], now[3 * to + 1]);
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1 / devicePixelRatio, globalAlpha: 0.45 * alpha }).stroke();
}

/** From where the flow leaves a particle to where it belongs. They fade in as the particles arrive. */
export function paintErrors(pen, tracks, truth, t, colour, alpha) {
  if (t <= ERRORS_FROM) return;
  pen.beginPath();
  for (let q = 0; q < tracks.conditions; q++) {
    const [ends, wanted] = [tracks.at(q, 1), truth.at(q, 1)];
    for (let i = 0; i < ends.length; i += 15) {
      pen.moveTo(ends[i], ends[i + 1]);
      pen.lineTo(wanted[i], wanted[i + 1]);
    }
  }
  const globalAlpha = (0.6 * alpha * (t - ERRORS_FROM)) / (1 - ERRORS_FROM);
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1 / devicePixelRatio, globalAlpha }).stroke();
}
