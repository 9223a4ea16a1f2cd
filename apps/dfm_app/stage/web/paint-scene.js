// The drawing itself: sources (filled), targets (dashed), their labels and the selected shape's handles.
import { ZONE } from "./drawing.js";
import { OUTLINE, frameOf, handlesOf, pointOf } from "./shapes.js";

export const HANDLE_CLEARANCE = 22;

/** The ellipse that a frame makes on the screen, in any view. */
function ellipseOf(frame, lens) {
  const [x, y] = lens.project(...frame.centre);
  let [xx, xy, yy] = [0, 0, 0];
  frame.centre.forEach((_, axis) => {
    const [tipX, tipY] = lens.project(...pointOf(frame, [0, 0, 0].with(axis, OUTLINE)));
    xx += (tipX - x) ** 2;
    xy += (tipX - x) * (tipY - y);
    yy += (tipY - y) ** 2;
  });
  const [middle, gap] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
  const radii = [middle + gap, middle - gap].map((square) => Math.sqrt(Math.max(square, 4)));
  return { x, y, radii, turn: Math.atan2(2 * xy, xx - yy) / 2, halfHeight: Math.sqrt(yy) };
}

// Each painter returns the top and bottom of what it drew.
const PAINTERS = {
  blob(pen, shape, isSource, lens, inFull) {
    const { x, y, radii, turn, halfHeight } = ellipseOf(shape, lens);
    pen.beginPath();
    pen.ellipse(x, y, ...radii, turn, 0, 2 * Math.PI);
    pen.globalAlpha = isSource && inFull ? 0.15 : 0.03;
    pen.fill();
    pen.globalAlpha = isSource && radii[0] > 20 ? 0.45 : 0.95;
    pen.lineWidth = isSource ? 1.2 : 1.8;
    pen.stroke();
    return [y - halfHeight, y + halfHeight];
  },

  stroke(pen, shape, isSource, lens) {
    const pixels = shape.points.map((point) => lens.project(...point));
    const reach = Math.max(OUTLINE * shape.spread * pixels[0][2], 2);
    const line = new Path2D();
    for (const [x, y] of [pixels[0], ...pixels]) line.lineTo(x, y);
    pen.globalAlpha = 0.95;
    pen.lineWidth = 1.8;
    if (!isSource) pen.stroke(line);
    pen.setLineDash([]);
    pen.globalAlpha = isSource ? 0.22 : 0.1;
    pen.lineWidth = 2 * reach;
    pen.lineCap = pen.lineJoin = "round";
    pen.stroke(line);
    const heights = pixels.map(([, y]) => y);
    return [Math.min(...heights) - reach, Math.max(...heights) + reach];
  },

  /** A true map's image of a blob. */
  outline(pen, { points, rings }, _, lens) {
    const pixels = points.map((point) => lens.project(...point));
    pen.beginPath();
    pixels.forEach(([x, y], i) => pen[i % (pixels.length / rings) ? "lineTo" : "moveTo"](x, y));
    Object.assign(pen, { globalAlpha: rings > 1 ? 0.4 : 0.8, lineWidth: rings > 1 ? 1 : 1.4 }).stroke();
    const heights = pixels.map(([, y]) => y);
    return [Math.min(...heights), Math.max(...heights)];
  },

  cloud(pen, shape, isSource, lens) {
    const pixels = shape.points.map((point) => lens.project(...point));
    pen.setLineDash([]);
    pen.globalAlpha = isSource ? 0.22 : 0.4;
    pen.lineWidth = 0.8;
    for (const [x, y] of pixels) {
      pen.beginPath();
      pen.arc(x, y, 2, 0, 2 * Math.PI);
      if (isSource) pen.fill();
      else pen.stroke();
    }
    const heights = pixels.map(([, y]) => y);
    return [Math.min(...heights), Math.max(...heights)];
  },
};

/** A line down to the floor, which tells height from depth. */
function paintPlumbLine(pen, [x, y, z], lens) {
  const [footX, footY] = lens.project(x, y, lens.box[2][0]);
  pen.globalAlpha = 0.4;
  pen.lineWidth = 1;
  pen.beginPath();
  pen.moveTo(...lens.project(x, y, z).slice(0, 2));
  pen.lineTo(footX, footY);
  pen.ellipse(footX, footY, 3, 1.5, 0, 0, 2 * Math.PI);
  pen.stroke();
}

function paintHandles(pen, shape, lens, theme) {
  const frame = frameOf(shape);
  pen.globalAlpha = 1;
  pen.strokeStyle = theme.ink;
  pen.lineWidth = 1;
  pen.setLineDash([2, 3]);
  pen.beginPath();
  for (const corner of [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]]) {
    pen.lineTo(...lens.project(...pointOf(frame, corner.map((sign) => sign * OUTLINE))).slice(0, 2));
  }
  pen.stroke();
  if (lens.eye) return;
  pen.setLineDash([]);
  pen.lineWidth = 1.5;
  pen.fillStyle = theme.paper;
  for (const { role, point } of handlesOf(shape, HANDLE_CLEARANCE / lens.scale)) {
    const [x, y] = lens.project(...point);
    pen.beginPath();
    pen.roundRect(x - 5, y - 5, 10, 10, role === "resize" ? 1 : 5);
    pen.fill();
    pen.stroke();
  }
}

/** A no-go zone, as discs laid on the ground along its stroke. */
function paintZone(pen, { points, spread }, lens, colour) {
  const radius = OUTLINE * spread;
  pen.beginPath();
  points.forEach(([x, y], i) => {
    const [dx, dy] = (points[i + 1] ?? [x, y]).map((value, k) => value - points[i][k]);
    const discs = Math.ceil((3 * Math.hypot(dx, dy)) / radius) || 1;
    for (let disc = 0; disc < discs; disc++) {
      const frame = { centre: [x + (dx * disc) / discs, y + (dy * disc) / discs], spread: [radius, radius], angle: 0 };
      for (let k = 0; k < 16; k++) {
        const [across, down] = lens.project(...pointOf(frame, [Math.cos, Math.sin].map((f) => f((k * Math.PI) / 8))));
        pen[k ? "lineTo" : "moveTo"](across, down);
      }
    }
  });
  pen.globalAlpha = 0.45;
  pen.fillStyle = colour;
  pen.fill();
}

/** `generated` are the targets that the true map makes. Under the map layer, shapes are bare outlines. */
export function paintScene(pen, drawing, generated, lens, { style, onTerrain }, theme, inFull) {
  for (const { q, side, shape } of [...drawing.items, ...generated].toReversed()) {
    if (side === ZONE) {
      paintZone(pen, shape, lens, style.zoneColour);
      continue;
    }
    const isSource = side === "source";
    const { centre } = frameOf(shape);
    pen.save();
    pen.fillStyle = pen.strokeStyle = style.colours[q];
    if (lens.eye && !onTerrain) paintPlumbLine(pen, centre, lens);
    pen.setLineDash(isSource ? [] : [5, 4]);
    if (onTerrain) Object.assign(pen, { shadowColor: "#fff", shadowBlur: 3 });
    const [top, bottom] = PAINTERS[shape.kind](pen, shape, isSource, lens, inFull);
    if (!inFull) {
      pen.restore();
      continue;
    }
    const name = drawing.doc.conditions[q].name;
    const word = onTerrain ? { source: "start", target: "goal" }[side] : side;
    // Sources are labelled above and targets below, since one often lies on another.
    const label = [
      `${name.length > 14 ? `${name.slice(0, 13)}…` : name} ${word}`,
      lens.project(...centre)[0],
      isSource ? top - 7 : bottom + 15 * theme.large,
    ];
    pen.setLineDash([]);
    pen.shadowBlur = 0;
    Object.assign(pen, { font: `600 ${12 * theme.large}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { globalAlpha: 0.85, lineWidth: 3, strokeStyle: theme.paper });
    pen.strokeText(...label);
    pen.globalAlpha = 1;
    pen.fillText(...label);
    pen.restore();
  }
  if (drawing.selected) paintHandles(pen, drawing.selectedShape, lens, theme);
}
