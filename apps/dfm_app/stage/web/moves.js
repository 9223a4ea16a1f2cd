// The sliders that give a scene a true map. Python applies it; maps.py says what each move is.
import { make } from "./dom.js";
import { frameOf } from "./shapes.js";

const NONE = { kind: "moves", rotate: 0, tilt: 0, scale: 1, shear: 0, twist: 0, bend: 0 };
const rounded = (value, digits) => Number(value.toPrecision(digits));

/** The sources' middle, and how far they reach from it. */
function extentOf(drawing) {
  const frames = drawing.items.filter(({ side }) => side === "source").map(({ shape }) => frameOf(shape));
  const centre = frames[0].centre.map((_, k) => frames.reduce((sum, frame) => sum + frame.centre[k], 0) / frames.length);
  const reaches = frames.map((frame) => Math.hypot(...frame.centre.map((v, k) => v - centre[k])) + 2 * frame.spread[0]);
  return { centre: centre.map((value) => rounded(value, 10)), reach: Math.max(...reaches) || 1 };
}

const field = (name) => ({ read: (map) => map[name], write: (_, value) => ({ [name]: value }) });
const scales = (map, dim) => Array.from({ length: dim }, (_, k) => map.scale[k] ?? map.scale);
const shifts = (map, dim) => Array.from({ length: dim }, (_, k) => map.shift?.[k] ?? 0);
const shift = (axis) => ({
  most: (reach) => 4 * reach,
  read: (map, dim) => shifts(map, dim)[axis],
  write: (map, value, dim) => ({ shift: shifts(map, dim).with(axis, value) }),
});

/** Each runs from −most to most, unless it has a `least`. Ranges with a length in them follow the scene. */
const SLIDERS = {
  Rotate: { ...field("rotate"), most: () => 180, step: 5 },
  Tilt: { ...field("tilt"), most: () => 180, step: 5, dim: 3 },
  Scale: {
    ...{ least: 0.3, most: () => 2.5, step: 0.1 },
    read: (map, dim) => Math.abs(scales(map, dim)[0]),
    write: (map, value, dim) => ({ scale: scales(map, dim).map((own) => (own * value) / Math.abs(scales(map, dim)[0])) }),
  },
  Shear: { ...field("shear"), most: () => 1.5, step: 0.1 },
  Twist: { ...field("twist"), most: (reach) => 160 / reach },
  Bend: { ...field("bend"), most: (reach) => 1.5 / reach },
  "Shift x": shift(0),
  "Shift y": shift(1),
};

export class Moves {
  constructor(element, stage) {
    Object.assign(this, { element, stage });
    this.rows = Object.entries(SLIDERS).map(([name, slider]) => {
      const [input, output] = [make("input", { type: "range", ariaLabel: name }), make("output")];
      input.oninput = () => (output.value = rounded(Number(input.value), 3));
      input.onchange = () => this.#change((map, dim) => slider.write(map, Number(input.value), dim));
      return { slider, input, output, label: make("label", {}, name, input, output) };
    });
    const flip = (map, dim) => ({ scale: scales(map, dim).with(0, -scales(map, dim)[0]) });
    this.mirror = make("button", { onclick: () => this.#change(flip) }, "Mirror");
    this.remove = make("button", { onclick: () => stage.drawing.setTrueMap(null) }, "Remove");
    element.append(...this.rows.map(({ label }) => label), make("span", { className: "group" }, this.mirror, this.remove));
  }

  get #map() {
    const { true_map: map } = this.stage.drawing.doc;
    return map?.kind === "moves" ? map : NONE;
  }

  #change(change) {
    const { drawing } = this.stage;
    if (!drawing.items.some(({ side }) => side === "source")) return this.stage.notify("Draw a source first.");
    const map = this.#map === NONE ? { ...NONE, centre: extentOf(drawing).centre } : this.#map;
    this.stage.refit = this.stage.options.map = true;
    drawing.setTrueMap({ ...map, ...change(map, drawing.doc.dim) });
  }

  render() {
    const { drawing, options } = this.stage;
    this.element.hidden = !options.moves;
    if (!options.moves) return;
    const { dim } = drawing.doc;
    const reach = drawing.items.some(({ side }) => side === "source") ? extentOf(drawing).reach : 1;
    for (const { slider, input, output, label } of this.rows) {
      const value = slider.read(this.#map, dim);
      const step = slider.step ?? 10 ** Math.floor(Math.log10(slider.most(reach) / 10));
      const max = rounded(step * Math.ceil(Math.max(slider.most(reach), Math.abs(value)) / step), 10);
      Object.assign(input, { min: slider.least ?? -max, max, step, value });
      output.value = rounded(value, 3);
      label.hidden = (slider.dim ?? dim) !== dim;
    }
    this.mirror.ariaPressed = String(scales(this.#map, dim)[0] < 0);
    this.remove.disabled = !drawing.doc.true_map;
  }
}
