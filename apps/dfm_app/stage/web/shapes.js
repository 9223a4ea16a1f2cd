// Blobs, strokes and clouds, seen through one set of numbers: a frame of {centre, spread, angle}.

/** Outlines and handles lie this many standard deviations out. */
export const OUTLINE = 2;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function moments(points) {
  const centre = points[0].map((_, k) => mean(points.map((point) => point[k])));
  const deviation = centre.map((middle, k) => Math.sqrt(mean(points.map((point) => (point[k] - middle) ** 2))));
  return { centre, deviation };
}

export function frameOf(shape) {
  if (shape.kind === "blob") return { centre: shape.centre, spread: shape.spread, angle: shape.angle };
  const { centre, deviation } = moments(shape.points);
  return { centre, spread: deviation.map((size) => Math.hypot(size, shape.spread ?? 0)), angle: 0 };
}

/** A copy of the shape with part of its frame changed. `brush` is a stroke's new width. */
export function reframed(shape, { brush = shape.spread, ...change }) {
  if (shape.kind === "blob") return { ...shape, ...change };
  const { centre, spread } = { ...frameOf(shape), ...change };
  const before = moments(shape.points);
  const scale = before.deviation.map((size, k) => {
    if (!change.spread || size <= 1e-9 * spread[k]) return 1;
    return Math.max(Math.sqrt(Math.max(spread[k] ** 2 - (brush ?? 0) ** 2, 0)) / size, 0.01);
  });
  const move = (point) => point.map((value, k) => centre[k] + (value - before.centre[k]) * scale[k]);
  const points = shape.points.map(move);
  if (shape.kind === "stroke") return { ...shape, points, spread: brush };
  return { ...shape, points, scale: shape.scale.map((factor, k) => factor * scale[k]), shift: move(shape.shift) };
}

/** The point that lies `steps` standard deviations from the centre, along the frame's own axes. */
export function pointOf({ centre, spread, angle }, steps) {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  const [u, v, w] = spread.map((size, k) => size * (steps[k] ?? 0));
  return [u * cos - v * sin, u * sin + v * cos, w].slice(0, centre.length).map((offset, k) => centre[k] + offset);
}

/** A point's offset from the centre along the frame's first two axes. */
export function offsetIn({ centre, angle }, [x, y]) {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  const [dx, dy] = [x - centre[0], y - centre[1]];
  return [dx * cos + dy * sin, dy * cos - dx * sin];
}

/** Where a selected shape can be gripped. Small shapes keep their handles `least` away, clear of their body. */
export function handlesOf(shape, least) {
  const frame = frameOf(shape);
  const spread = frame.spread.map((size) => Math.max(size, least / OUTLINE));
  const at = (...steps) => pointOf({ ...frame, spread }, steps.map((step) => step * OUTLINE));
  return [
    { role: "stretch", axis: 0, point: at(1, 0) },
    { role: "stretch", axis: 1, point: at(0, 1) },
    { role: "resize", point: at(1, -1) },
  ];
}

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2) || 0;
  const share = Math.min(Math.max(along, 0), 1);
  return Math.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay));
}

/** Whether a point of the plan lies on the shape, give or take `slack`. */
export function covers(shape, point, slack) {
  if (shape.kind === "blob") {
    const reach = offsetIn(shape, point).map((offset, k) => offset / (OUTLINE * shape.spread[k] + slack));
    return Math.hypot(...reach) <= 1;
  }
  const [joined, reach] = shape.kind === "stroke" ? [1, OUTLINE * shape.spread + slack] : [0, 2 * slack];
  return shape.points.some((own, i) => distanceToSegment(point, own, shape.points[i + joined] ?? own) <= reach);
}

/** Points whose bounding box holds the shape. */
export function extremesOf(shape) {
  if (shape.kind === "cloud" || shape.kind === "outline") return shape.points;
  if (shape.kind === "stroke") {
    return shape.points.flatMap((point) => [-1, 1].map((sign) => point.map((v) => v + sign * OUTLINE * shape.spread)));
  }
  const corners = [[1, 1, 1], [1, -1, 1], [-1, 1, -1], [-1, -1, -1]];
  return corners.map((corner) => pointOf(shape, corner.map((sign) => sign * OUTLINE)));
}
