// What a press on the plan does with each tool. A gesture is {move(point), end()}, in the scene's units.
import { ZONE } from "./drawing.js";
import { HANDLE_CLEARANCE } from "./paint-scene.js";
import { OUTLINE, covers, frameOf, handlesOf, offsetIn, reframed } from "./shapes.js";

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Editor {
  constructor(stage) {
    this.stage = stage;
    this.drawing = stage.drawing;
  }

  /** What lies under the pointer: a handle of the selected shape, and the shapes there. `reach` is in pixels. */
  probe(point, lens, reach) {
    const shape = this.drawing.selectedShape;
    const handles = shape && !lens.eye ? handlesOf(shape, HANDLE_CLEARANCE / lens.scale) : [];
    const slack = (this.drawing.doc.terrain ? reach : reach / 2) / lens.scale;
    return {
      handle: handles.find((handle) => distance(handle.point, point) * lens.scale <= reach),
      items: this.drawing.items.filter((item) => covers(item.shape, point, slack)),
    };
  }

  /** Begin a gesture, or return nothing to leave the drag to the camera. */
  press(point, lens, reach) {
    const { tool, condition } = this.stage.options;
    const side = this.drawing.generates ? "source" : this.stage.options.side;
    const { handle, items } = this.probe(point, lens, reach);
    // Numbers are rounded to just under a pixel, so that the table stays readable.
    const digits = Math.ceil(Math.log10(lens.scale));
    this.tidy = (value) => Number((Math.round(value * 10 ** digits) / 10 ** digits).toPrecision(15));
    this.pixel = 1 / lens.scale;
    if (handle) return this.#reshape(handle, point);
    if (tool === "move" || (tool === "pair" && items.length)) return this.#move(items, point);
    if (tool === "zone") return this.#brush(-1, ZONE, point);
    if (tool === "pair") return this.#pair(point);
    return tool === "blob" ? this.#blob(condition, side, point) : this.#brush(condition, side, point);
  }

  #placed(point) {
    return [...point.map(this.tidy), this.stage.options.height].slice(0, this.drawing.shapeDim);
  }

  #usualSize(side) {
    return this.drawing.doc.terrain ? this.stage.setup.swarmSpreads[side] : this.stage.camera.blobSize;
  }

  #blobAt(point, size) {
    const centre = this.#placed(point);
    return { kind: "blob", centre, spread: centre.map(() => size), angle: 0 };
  }

  #move(items, start) {
    const held = items.findIndex((item) => this.drawing.isSelected(item));
    const item = items[held] ?? items.find(({ q }) => q === this.stage.options.condition) ?? items[0];
    this.drawing.select(item ?? null);
    if (!item) return null;
    const { centre } = frameOf(item.shape);
    let moved = false;
    return {
      move: (point) => {
        moved = true;
        const there = centre.map((value, k) => (k < 2 ? this.tidy(value + point[k] - start[k]) : value));
        this.drawing.replace(reframed(item.shape, { centre: there }));
      },
      // Clicking again reaches the shape underneath.
      end: () => !moved && held >= 0 && this.drawing.select(items[(held + 1) % items.length]),
    };
  }

  #reshape({ role, axis }, start) {
    const shape = this.drawing.selectedShape;
    const frame = frameOf(shape);
    const turns = shape.kind === "blob" && role === "stretch";
    const radial = turns || role === "resize";
    const reach = (point) => (radial ? distance(point, frame.centre) : Math.abs(offsetIn(frame, point)[axis]));
    const bearing = ([x, y]) => (Math.atan2(y - frame.centre[1], x - frame.centre[0]) * 180) / Math.PI;
    return {
      move: (point) => {
        const factor = Math.max(reach(point), 3 * this.pixel) / reach(start);
        const scaled = (size) => Number((size * factor).toPrecision(3));
        const change = { spread: frame.spread.map((size, k) => (role === "resize" || k === axis ? scaled(size) : size)) };
        if (turns) change.angle = ((5 * Math.round((frame.angle + bearing(point) - bearing(start)) / 5) + 540) % 360) - 180;
        if (role === "resize" && shape.kind === "stroke") change.brush = scaled(shape.spread);
        this.drawing.replace(reframed(shape, change));
      },
    };
  }

  #pair(start) {
    const q = this.drawing.doc.conditions.length;
    const most = this.stage.setup.maxConditions;
    if (q >= most) {
      this.stage.notify(`A scene here holds ${most} ${this.drawing.doc.terrain ? "swarms" : "conditions"} at most.`);
      return null;
    }
    if (this.drawing.generates) return this.#blob(q, "source", start);
    this.drawing.add(q, "source", this.#blobAt(start, this.#usualSize("source")));
    return {
      move: (point) => {
        const target = this.#blobAt(point, this.#usualSize("target"));
        if (this.drawing.selected.side === "source") this.drawing.add(q, "target", target);
        else this.drawing.replace(target);
      },
      // A click places only the source; the next click then places its target.
      end: () => {
        if (this.drawing.selected.side === "source") this.stage.choose({ tool: "blob" });
        this.#finishShape();
      },
    };
  }

  #blob(q, side, start) {
    this.drawing.add(q, side, this.#blobAt(start, this.#usualSize(side)));
    return {
      move: (point) => {
        const size = Math.max(distance(point, start), 6 * this.pixel) / OUTLINE;
        this.drawing.replace(this.#blobAt(start, Number(size.toPrecision(2))));
      },
      end: () => this.#finishShape(),
    };
  }

  #brush(q, side, start) {
    const spread = Number((this.stage.camera.blobSize / (side === ZONE ? 2.5 : 3)).toPrecision(1));
    let stroke = { kind: "stroke", points: [this.#placed(start)], spread };
    this.drawing.add(q, side, stroke);
    return {
      move: (point) => {
        if (distance(point, stroke.points.at(-1)) < 4 * this.pixel) return;
        stroke = { ...stroke, points: [...stroke.points, this.#placed(point)] };
        this.drawing.replace(stroke);
      },
      end: () => this.#finishShape(),
    };
  }

  /** Clear the handles out of the next shape's way, and turn to the side that is still missing. */
  #finishShape() {
    const { q } = this.drawing.selected;
    const { source, target } = this.drawing.doc.conditions[q] ?? {};
    this.drawing.select(null);
    if (!source || this.drawing.generates) return;
    if (!source.length || !target.length) this.stage.choose({ condition: q, side: source.length ? "target" : "source" });
    else if (this.drawing.doc.terrain) this.stage.choose({ tool: "pair" });
  }
}
