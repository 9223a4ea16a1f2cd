// Unpacking what picture.py sends, and placing it on the screen.

export function unpack({ shape, centre, step, data }) {
  const text = atob(data);
  const values = new Float64Array(text.length / 2);
  for (let i = 0; i < values.length; i++) {
    const signed = ((text.charCodeAt(2 * i + 1) << 24) >> 16) | text.charCodeAt(2 * i);
    values[i] = centre[i % centre.length] + signed * step;
  }
  return { shape: [...shape], values };
}

function unpackMap({ edges, truth, trueGrid, grid }) {
  return { edges, truth: unpack(truth), trueGrid: unpack(trueGrid), grid: grid && unpack(grid) };
}

/** Paths have the shape [frames, conditions, particles, dim]. */
export function unpackPicture({ flow, interpolant, field, riders, profiles, map }) {
  return {
    map: map && unpackMap(map),
    profiles,
    riders,
    interpolant: unpack(interpolant),
    flow: flow && unpack(flow),
    field: field && { grid: unpack(field.grid), arrows: unpack(field.arrows), taught: unpack(field.taught) },
  };
}

/** Paths part of the way from one picture to the next, so that a new picture glides in. */
export function between(from, to, share) {
  if (share >= 1 || String(from?.shape) !== String(to.shape)) return to;
  return { shape: to.shape, values: to.values.map((value, i) => from.values[i] + share * (value - from.values[i])) };
}

/** The frame before time t, and how far t is towards the next. */
export function frameAt(t, frames) {
  const frame = Math.min(Math.floor(t * (frames - 1)), frames - 2);
  return [frame, t * (frames - 1) - frame];
}

/** [red, green, blue] at a share of the way along a list of hex colours. */
export function colourAt(colours, share) {
  const [stop, past] = frameAt(share, colours.length);
  const channels = (hex) => [1, 3, 5].map((k) => parseInt(hex.slice(k, k + 2), 16));
  const to = channels(colours[stop + 1]);
  return channels(colours[stop]).map((from, k) => Math.round(from + past * (to[k] - from)));
}

/** Paths in pixels. Projecting them once leaves each frame of the animation only to look them up. */
export class Tracks {
  constructor({ shape, values }, lens, land) {
    [this.frames, this.conditions, this.each] = shape;
    const dim = shape[3];
    this.stride = 3 * this.conditions * this.each;
    this.pixels = new Float32Array((3 * values.length) / dim);
    this.covers = new Uint8Array(values.length / dim);
    for (let i = 0, j = 0; i < values.length; i += dim, j += 3) {
      const pixel = lens.project(values[i], values[i + 1], dim > 2 ? values[i + 2] : 0);
      for (let k = 0; k < 3; k++) this.pixels[j + k] = pixel[k];
      if (land) this.covers[j / 3] = land.cover(values[i], values[i + 1], values[i + 2], lens.standpoint);
    }
  }

  /** [x, y, pixels per unit] of each particle of condition q at time t, in one flat array. Its
   * `covers` say, for each particle, whether the ground hides it. */
  at(q, t) {
    const [frame, share] = frameAt(t, this.frames);
    const first = frame * this.stride + 3 * q * this.each;
    const now = this.pixels.slice(first, first + 3 * this.each);
    for (let i = 0; i < now.length; i++) now[i] += share * (this.pixels[first + this.stride + i] - now[i]);
    const nearest = (first + Math.round(share) * this.stride) / 3;
    return Object.assign(now, { covers: this.covers.subarray(nearest, nearest + this.each) });
  }
}
