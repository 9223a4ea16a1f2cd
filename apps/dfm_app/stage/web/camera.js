// The one camera that all panels share: a plan view, or an orbit that matches Plotly's `scene.camera`.
import { clamp } from "./dom.js";
import { extremesOf } from "./shapes.js";

const MARGIN = 1.3;
const AIM = -0.12; // Below the middle, since the near corner of the floor hangs lowest.
const FIELD_OF_VIEW = Math.PI / 4; // Plotly's, in height.
const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);

export class Camera {
  orbiting = false;
  middle = [0, 0, 0];
  half = [10, 10, 6];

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
    this.centre = this.middle.slice(0, 2);
    this.zoom = 1;
    this.azimuth = -1.15;
    this.elevation = 0.6;
  }

  /** A size that suits a new blob at this zoom. */
  get blobSize() {
    return Number((this.half[0] / this.zoom / 11).toPrecision(1));
  }

  drag(dx, dy, lens) {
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
    this.zoom = zoom;
  }

  /** How a plot of this size sees the scene. `project` gives [x, y, pixels per unit there]. */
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
    };
  }

  #orbit(width, height) {
    const [cosA, sinA, cosE, sinE] = [this.azimuth, this.elevation].flatMap((a) => [Math.cos(a), Math.sin(a)]);
    const back = [cosE * cosA, cosE * sinA, sinE];
    const right = [-sinA, cosA, 0];
    const up = [-sinE * cosA, -sinE * sinA, cosE];
    // Plotly's world has the box centred, and one unit across.
    const unit = 2 * this.half[0];
    const distance = (1.95 * Math.max(1, height / width)) / Math.min(this.zoom, 2.2);
    const focal = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
    const [mx, my, mz] = this.middle.with(2, this.middle[2] + AIM * unit);
    return {
      width,
      height,
      aim: [0, 0, AIM],
      eye: back.map((value, k) => value * distance + (k === 2 ? AIM : 0)),
      box: this.middle.map((middle, k) => [middle - this.half[k], middle + this.half[k]]),
      project(x, y, z) {
        const offset = [x - mx, y - my, z - mz];
        const scale = focal / Math.max(distance * unit - dot(offset, back), 0.02 * unit);
        return [width / 2 + dot(offset, right) * scale, height / 2 - dot(offset, up) * scale, scale];
      },
    };
  }
}
