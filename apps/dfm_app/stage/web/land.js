// A terrain in the browser: its height, and what it hides.
import { clamp } from "./dom.js";
import { unpack } from "./picture.js";

/** Whether a point is in the open, out of sight behind the ground, or inside it. */
export const [OPEN, BEHIND, INSIDE] = [0, 1, 2];
const STRIDE = 0.12;
export const [HEIGHT, TONE, SURVEYED] = [0, 1, 2];

export class Land {
  constructor({ maps, points, ...facts }) {
    Object.assign(this, facts);
    [this.rows, this.columns] = maps.shape;
    this.maps = unpack(maps).values;
    this.points = unpack(points).values;
  }

  read(layer, x, y) {
    const u = clamp((x - this.corner[0]) / this.cell, 0, this.columns - 1.001);
    const v = clamp((y - this.corner[1]) / this.cell, 0, this.rows - 1.001);
    const i = 3 * ((v | 0) * this.columns + (u | 0)) + layer;
    const up = 3 * this.columns;
    const a = u - (u | 0);
    const b = v - (v | 0);
    const m = this.maps;
    return (1 - b) * (m[i] + a * (m[i + 3] - m[i])) + b * (m[i + up] + a * (m[i + up + 3] - m[i + up]));
  }

  heightAt(x, y) {
    return this.read(HEIGHT, x, y);
  }

  #buries(x, y, z) {
    return z < this.heightAt(x, y) && this.read(SURVEYED, x, y) > 0.5;
  }

  /** The first point at which a ray meets the ground, within `reach`, or null. */
  hit([x, y, z], towards, reach, stride = STRIDE) {
    const length = Math.hypot(...towards);
    const [dx, dy, dz] = towards.map((part) => (part * stride) / length);
    for (let gone = 0; gone < reach && (z < 2.05 || dz < 0); gone += stride) {
      x += dx;
      y += dy;
      z += dz;
      if (this.#buries(x, y, z)) return [x, y];
    }
    return null;
  }

  /** OPEN, BEHIND or INSIDE, as seen from `eye`, or from above without one. */
  cover(x, y, z, eye) {
    if (this.#buries(x, y, z + this.underground)) return INSIDE;
    const from = [x, y, z + 2 * this.underground];
    return eye && this.hit(from, eye.map((value, k) => value - from[k]), 12, 2 * STRIDE) ? BEHIND : OPEN;
  }
}
