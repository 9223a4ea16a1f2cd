// The shaded ground, or its raw points, drawn once for all panels.
// Without a GPU, three Plotly meshes of this size take seconds to appear and orbit at under 10 frames a second.
import { clamp, make } from "./dom.js";
import { HEIGHT, SURVEYED, TONE } from "./land.js";
import { colourAt } from "./picture.js";

/** An image with a depth buffer. A vertex is [x, y, nearness, tone], at an offset in one flat array. */
class Raster {
  constructor(width, height, palette) {
    Object.assign(this, { width, height, palette, image: new ImageData(width, height) });
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.nearness = new Float32Array(width * height);
  }

  dot(x, y, nearness, tone) {
    const spot = y * this.width + x;
    if (x < 0 || x >= this.width || !(nearness >= this.nearness[spot])) return;
    this.nearness[spot] = nearness;
    this.pixels[spot] = this.palette[(255 * clamp(tone, 0, 1)) | 0];
  }

  triangle(v, a, b, c) {
    const area = (v[b] - v[a]) * (v[c + 1] - v[a + 1]) - (v[c] - v[a]) * (v[b + 1] - v[a + 1]);
    const left = Math.max(Math.ceil(Math.min(v[a], v[b], v[c])), 0);
    const right = Math.min(Math.max(v[a], v[b], v[c]), this.width - 1);
    const bottom = Math.min(Math.max(v[a + 1], v[b + 1], v[c + 1]), this.height - 1);
    for (let y = Math.max(Math.ceil(Math.min(v[a + 1], v[b + 1], v[c + 1])), 0); y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const p = ((x - v[a]) * (v[c + 1] - v[a + 1]) - (v[c] - v[a]) * (y - v[a + 1])) / area;
        const q = ((v[b] - v[a]) * (y - v[a + 1]) - (x - v[a]) * (v[b + 1] - v[a + 1])) / area;
        if (!(p >= -1e-6 && q >= -1e-6 && p + q <= 1 + 1e-6)) continue;
        this.dot(x, y, v[a + 2], v[a + 3] + p * (v[b + 3] - v[a + 3]) + q * (v[c + 3] - v[a + 3]));
      }
    }
  }
}

function drawSurface(raster, { rows, columns, maps, corner, cell }, lens, ratio) {
  const vertices = new Float64Array(4 * rows * columns).fill(NaN);
  for (let node = 0; node < rows * columns; node++) {
    if (maps[3 * node + SURVEYED] < 0.5) continue;
    const [x, y] = [corner[0] + (node % columns) * cell, corner[1] + Math.floor(node / columns) * cell];
    const [across, down, scale] = lens.project(x, y, maps[3 * node + HEIGHT]);
    vertices[4 * node] = across * ratio - 0.5;
    vertices[4 * node + 1] = down * ratio - 0.5;
    vertices[4 * node + 2] = Math.fround(scale);
    vertices[4 * node + 3] = maps[3 * node + TONE];
  }
  // A triangle with a corner off the survey has NaN bounds, and so covers no pixel.
  const up = 4 * columns;
  for (let a = 0; a + up + 4 < vertices.length; a += 4) {
    raster.triangle(vertices, a, a + 4, a + up + 4);
    raster.triangle(vertices, a, a + up + 4, a + up);
  }
}

function drawPoints(raster, land, lens, ratio) {
  const { points } = land;
  for (let i = 0; i < points.length; i += 3) {
    const [x, y, nearness] = lens.project(points[i], points[i + 1], points[i + 2]);
    const tone = 0.7 * land.read(TONE, points[i], points[i + 1]);
    for (let k = 0; k < ratio * ratio; k++) {
      raster.dot(Math.floor(x * ratio) + (k % ratio), Math.floor(y * ratio + k / ratio), nearness, tone);
    }
  }
}

export class LandPainter {
  images = new Map();

  constructor(land, colours) {
    this.land = land;
    const bytes = Uint8Array.from(Array.from({ length: 256 }, (_, i) => [...colourAt(colours, i / 255), 255]).flat());
    this.palette = new Uint32Array(bytes.buffer);
  }

  paint(pen, lens, asPoints) {
    const ratio = devicePixelRatio > 1 ? 2 : 1;
    const key = String([asPoints, ratio, lens.width, lens.height, lens.project(0, 0, 0), lens.project(1, 2, 3)]);
    if (!this.images.has(key)) {
      const raster = new Raster(lens.width * ratio, lens.height * ratio, this.palette);
      (asPoints ? drawPoints : drawSurface)(raster, this.land, lens, ratio);
      const canvas = make("canvas", { width: raster.width, height: raster.height });
      canvas.getContext("2d").putImageData(raster.image, 0, 0);
      // Panels can differ in width by a pixel, so the last two images are kept.
      this.images = new Map([...this.images, [key, canvas]].slice(-2));
    }
    pen.drawImage(this.images.get(key), 0, 0, lens.width, lens.height);
  }
}
