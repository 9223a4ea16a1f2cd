// The drawing as a table of numbers. It is rebuilt only when shapes come or go, so typing keeps its focus.
import { make } from "./dom.js";
import { ZONE } from "./drawing.js";
import { markerImage } from "./markers.js";
import { frameOf, reframed } from "./shapes.js";

/** Each column reads a number from a shape, and turns a new number into a change of its frame. */
function columnsFor(dim) {
  const perAxis = (part, label, positive) =>
    [..."xyz".slice(0, dim)].map((axis, k) => ({
      name: label + axis,
      positive,
      read: (shape) => frameOf(shape)[part][k],
      change: (shape, value) => ({ [part]: frameOf(shape)[part].with(k, value) }),
    }));
  return [
    ...perAxis("centre", "", false),
    ...perAxis("spread", "spread ", true),
    { name: "angle °", only: "blob", read: (shape) => shape.angle, change: (_, angle) => ({ angle }) },
    { name: "brush", only: "stroke", positive: true, read: (shape) => shape.spread, change: (_, brush) => ({ brush }) },
  ];
}

/** A number that was typed is shown whole; one that was worked out is cut to suit the shape's size. */
function shown(value, shape) {
  if (shape.kind === "blob") return String(value);
  const digits = 2 - Math.floor(Math.log10(Math.max(...frameOf(shape).spread) || 1));
  return String(Number(value.toFixed(Math.min(Math.max(digits, 0), 100))));
}

export class Table {
  constructor(element, stage) {
    this.element = element;
    this.stage = stage;
  }

  render() {
    const { drawing, options } = this.stage;
    this.element.hidden = !options.table;
    if (!options.table) return;
    const { doc, shapeDim } = drawing;
    const items = drawing.items.filter(({ side }) => side !== ZONE);
    const outline = JSON.stringify([doc.dim, items.map(({ q, side, shape }) => [q, side, shape.kind, shape.count])]);
    if (outline !== this.outline) this.#build(items, columnsFor(shapeDim));
    this.outline = outline;
    items.forEach((item, i) => {
      const { row, name, cells } = this.rows[i];
      row.ariaSelected = drawing.isSelected(item);
      name.value = doc.conditions[item.q].name;
      for (const { column, input } of cells) input.value = shown(column.read(item.shape), item.shape);
    });
  }

  #build(items, columns) {
    const headings = ["condition", "side", "shape", ...columns.map((column) => column.name)];
    this.rows = items.map((item) => this.#row(item, columns));
    this.element.querySelector("thead").replaceChildren(make("tr", {}, ...headings.map((text) => make("th", {}, text))));
    this.element.querySelector("tbody").replaceChildren(...this.rows.map(({ row }) => row));
  }

  #row(item, columns) {
    const { drawing, setup } = this.stage;
    const name = make("input", { ariaLabel: "condition" });
    name.onchange = () => (name.value.trim() ? drawing.rename(item.q, name.value.trim()) : this.render());
    const cells = columns
      .filter(({ only }) => !only || only === item.shape.kind)
      .map((column) => {
        const input = make("input", { inputMode: "decimal", ariaLabel: column.name });
        input.onchange = () => this.#enter(item, column, input.value);
        return { column, input };
      });
    const row = make(
      "tr",
      {},
      make("td", {}, markerImage(setup.style, item.q, 14), name),
      make("td", {}, item.side),
      make("td", {}, item.shape.count ? `${item.shape.count} points` : item.shape.kind),
      ...columns.map((column) => make("td", {}, cells.find((cell) => cell.column === column)?.input ?? "")),
    );
    for (const type of ["click", "focusin"]) {
      row.addEventListener(type, () => drawing.isSelected(item) || drawing.select(item));
    }
    return { row, name, cells };
  }

  #enter(item, column, text) {
    const { drawing } = this.stage;
    const value = text.trim() ? Number(text) : NaN;
    drawing.select(item);
    if (!Number.isFinite(value) || (column.positive && value <= 0)) {
      this.stage.notify(`“${column.name}” must be a number${column.positive ? " greater than 0" : ""}, not “${text}”.`);
      return;
    }
    drawing.replace(reframed(drawing.selectedShape, column.change(drawing.selectedShape, value)));
    drawing.commit();
  }
}
