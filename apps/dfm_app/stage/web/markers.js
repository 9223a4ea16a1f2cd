// A colour and a marker shape for each condition, as small ready-made images.
import { make } from "./dom.js";

export const GHOST = "#7b8494";
const PLUS = "M-.4 -1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z";
const OUTLINES = {
  circle: ["M-1 0a1 1 0 1 0 2 0a1 1 0 1 0 -2 0", 0],
  square: ["M-.85 -.85h1.7v1.7h-1.7z", 0],
  diamond: ["M-.9 -.9h1.8v1.8h-1.8z", 45],
  cross: [PLUS, 0],
  x: [PLUS, 45],
};

/** `size` is the image's side in CSS pixels. `hollow` draws only the outline, and `fill` fills that. */
export function markerImage(style, q, size, hollow = false, fill = null, colour = style.colours[q]) {
  const [name, open] = style.markers[q].split("-");
  const [outline, degrees] = OUTLINES[name];
  const side = Math.ceil(size * devicePixelRatio);
  const canvas = make("canvas", { width: side, height: side, className: "swatch" });
  const pen = canvas.getContext("2d");
  pen.translate(side / 2, side / 2);
  pen.scale(side / 3, side / 3);
  pen.rotate((degrees * Math.PI) / 180);
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = hollow ? 0.3 : 0.5;
  if (fill) {
    pen.fillStyle = fill;
    pen.fill(new Path2D(outline));
    pen.globalAlpha = 0.25;
  }
  if (open || hollow) pen.stroke(new Path2D(outline));
  else pen.fill(new Path2D(outline));
  return canvas;
}

/** Markers by cover, then by condition: for the particles on top, a pale interpolant under them, and a ghost. */
export function markerSets(style, size) {
  const images = (...look) => style.colours.map((_, q) => markerImage(style, q, ...look));
  const [hollow, buried] = [images(size + 2, true), images(size + 1, true, "#111")];
  const ghost = images(size, true, null, GHOST);
  const sets = { top: [images(size), hollow, buried], under: [hollow, hollow, hollow], ghost: [ghost, ghost, ghost] };
  return { ratio: devicePixelRatio, size, ...sets };
}
