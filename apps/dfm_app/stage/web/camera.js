// The one camera that all panels share: a plan view, or an orbit that matches Plotly's `scene.camera`.
import { clamp } from "./dom.js";
import { extremesOf } from "./shapes.js";

const MARGIN = 1.3;
const FIELD_OF_VIEW = Math.PI / 4; // Plotly's, in height.

export class Camera {
  orbiting = false;
  middle = [0, 0, 0];
  half = [10, 10, 6];

  /** The terrain, on which a point without a height lies. */
  land = null;

  /** Whether it has left the place that `fit` gave it. */
  moved = false;

  constructor(onTerrain, angles) {
    Object.assign(this, { onTerrain, angles });
  }

  /** A point without the digits that no screen could show. */
  tidy(point) {
    const step = 10 ** Math.floor(Math.log10(this.half[0] / this.zoom / 1000));
    return point.map((value) => Number((Math.round(value / step) * step).toPrecision(14)));
  }

  get state() {
    const [zoom, azimuth, elevation] = [this.zoom, this.azimuth, this.elevation].map((v) => Number(v.toFixed(3)));
    const [middle, half, centre] = [this.middle, this.half, this.centre].map((point) => this.tidy(point));
    return { middle, half, centre, zoom, azimuth, elevation };
  }

  /** Frame these shapes, with room for detours. With none, keep the frame. */
  fit(shapes) {
    const points = shapes.flatMap(extremesOf);
    if (points.length) {
      const ranges = [0, 1, 2].map((k) =>
        points.reduce(([low, high], p) => [Math.min(low, p[k] ?? 0), Math.max(high, p[k] ?? 0)], [Infinity, -Infinity]),
      );
      const [x, y, z] = ranges.map(([low, high]) => (MARGIN * (high - low)) / 2);
      const across = Math.max(x, y, z) || 1;
      this.middle = ranges.map(([low, high]) => (low + high) / 2);
      this.half = [across, across, Math.max(z, 0.55 * across)];
    }
    // Every terrain has the same frame: 10 across, and 2 high.
    if (this.onTerrain) Object.assign(this, { middle: [0, 0, 0.8], half: [5.2, 5.2, 1.6] });
    this.centre = this.middle.slice(0, 2);
    this.zoom = 1;
    this.moved = false;
    this.face("orbit");
  }

  /** Take up the usual oblique view, or look from the "front". */
  face(view) {
    [this.azimuth, this.elevation] = this.angles[view === "front" ? view : this.onTerrain ? "terrain" : "blobs"];
  }

  /** A size that suits a new blob at this zoom. */
  get blobSize() {
    return Number((this.half[0] / this.zoom / 11).toPrecision(1));
  }

  drag(dx, dy, lens) {
    this.moved = true;
    if (this.orbiting) {
      this.azimuth -= dx * 0.008;
      this.elevation = clamp(this.elevation + dy * 0.008, -1.5, 1.5);
    } else {
      this.centre = [this.centre[0] - dx / lens.scale, this.centre[1] + dy / lens.scale];
    }
  }

  /** Zoom by a factor; in the plan, the point under the pointer stays there. */
  magnify(factor, x, y, lens) {
    const zoom = clamp(this.zoom * factor, 0.2, this.orbiting ? 2.2 : 50);
    if (!this.orbiting) {
      this.centre = lens.locate(x, y).map((held, k) => held + ((this.centre[k] - held) * this.zoom) / zoom);
    }
    Object.assign(this, { zoom, moved: true });
  }

  /** How a plot of this size sees the scene. `project` gives [x, y, pixels per unit there], and
   * `lift` the point under a pixel that is as far away as the point `like`. */
  lens(width, height) {
    return this.orbiting ? this.#orbit(width, height) : this.#plan(width, height);
  }

  #plan(width, height) {
    const [cx, cy] = this.centre;
    const scale = (this.zoom * Math.min(width, height)) / (2 * this.half[0]);
    return {
      width,
      height,
      scale,
      project: (x, y) => [width / 2 + (x - cx) * scale, height / 2 - (y - cy) * scale, scale],
      locate: (x, y) => [cx + (x - width / 2) / scale, cy - (y - height / 2) / scale],
      lift(x, y, like) {
        return [...this.locate(x, y), ...like.slice(2)];
      },
    };
  }

  #orbit(width, height) {
    const [cosA, sinA, cosE, sinE] = [this.azimuth, this.elevation].flatMap((a) => [Math.cos(a), Math.sin(a)]);
    const back = [cosE * cosA, cosE * sinA, sinE];
    const right = [-sinA, cosA, 0];
    const up = [-sinE * cosA, -sinE * sinA, cosE];
    // Plotly's world has the box centred, and one unit across.
    const unit = 2 * this.half[0];
    const fitting = this.onTerrain ? Math.max(1.25, (1.62 * height) / width) : 1.95 * Math.max(1, height / width);
    const distance = fitting / Math.min(this.zoom, 2.2);
    // Below the middle, since the near corner of the floor hangs lowest.
    const aim = -0.2 * sinE;
    const focal = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
    const [mx, my, mz] = this.middle.with(2, this.middle[2] + aim * unit);
    const standpoint = [mx, my, mz].map((value, k) => value + back[k] * distance * unit);
    const { land } = this;
    return {
      width,
      height,
      standpoint,
      scale: focal / (distance * unit),
      aim: [0, 0, aim],
      eye: back.map((value, k) => value * distance + (k === 2 ? aim : 0)),
      box: this.middle.map((middle, k) => [middle - this.half[k], middle + this.half[k]]),
      locate(x, y) {
        const ray = back.map((part, k) => (x - width / 2) * right[k] + (height / 2 - y) * up[k] - focal * part);
        return land?.hit(standpoint, ray, 2 * distance * unit, 0.02);
      },
      lift(x, y, like) {
        const [across, down, scale] = this.project(...like);
        return like.map((value, k) => value + ((x - across) * right[k] + (down - y) * up[k]) / scale);
      },
      project(x, y, z = land?.heightAt(x, y) ?? 0) {
        const dx = x - mx;
        const dy = y - my;
        const dz = z - mz;
        const along = (axis) => dx * axis[0] + dy * axis[1] + dz * axis[2];
        const scale = focal / Math.max(distance * unit - along(back), 0.02 * unit);
        return [width / 2 + along(right) * scale, height / 2 - along(up) * scale, scale];
      },
    };
  }
}
