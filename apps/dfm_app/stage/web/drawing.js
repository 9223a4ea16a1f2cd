// The scene being edited, with its history. Documents are never changed in place.

export const SIDES = ["source", "target"];
export const ZONE = "no_go";
const HISTORY = 200;

export class Drawing {
  /** `onChange(committed)` runs after every change; only committed ones are worth training on. */
  constructor(doc, onChange) {
    this.doc = this.committed = { ...doc, origin: 0 };
    this.origins = 0;
    this.past = [];
    this.future = [];
    this.selected = null;
    this.onChange = onChange;
  }

  /** Every shape, with its address {q, side, index}. No-go zones come last, with the side ZONE. */
  get items() {
    const listed = (q, side) => this.#shapes({ q, side }).map((shape, index) => ({ q, side, index, shape }));
    return [...this.doc.conditions.flatMap((_, q) => SIDES.flatMap((side) => listed(q, side))), ...listed(-1, ZONE)];
  }

  #shapes({ q, side }) {
    return (side === ZONE ? this.doc : this.doc.conditions[q])?.[side] ?? [];
  }

  /** Shapes on a terrain have no height of their own. */
  get shapeDim() {
    return this.doc.terrain ? 2 : this.doc.dim;
  }

  get selectedShape() {
    return this.selected && this.#shapes(this.selected)[this.selected.index];
  }

  isSelected({ q, side, index }) {
    return this.selected?.q === q && this.selected.side === side && this.selected.index === index;
  }

  select(address) {
    this.selected = address && { q: address.q, side: address.side, index: address.index };
    this.onChange(false);
  }

  /** Add a shape and select it. The index after the last condition starts a new one. */
  add(q, side, shape) {
    this.selected = { q, side, index: this.#shapes({ q, side }).length };
    this.replace(shape);
  }

  /** Put a shape in the place of the selected one; with no shape, delete it. */
  replace(...shape) {
    const { q, side, index } = this.selected;
    const shapes = this.#shapes(this.selected).toSpliced(index, 1, ...shape);
    if (!shape.length) this.selected = null;
    if (side === ZONE) return this.#reshape({ [ZONE]: shapes });
    const taken = this.doc.conditions.map((condition) => condition.name);
    const fresh = { name: [..."ABCDEFGHI"].find((letter) => !taken.includes(letter)), source: [], target: [] };
    const conditions = this.doc.conditions.toSpliced(q, 1, { ...(this.doc.conditions[q] ?? fresh), [side]: shapes });
    // A swarm goes as a whole, since its start and goal cannot be drawn apart.
    const emptied = (own, k) => (this.doc.terrain ? k === q && !shapes.length : !own.source.length && !own.target.length);
    this.#reshape({ conditions: conditions.filter((own, k) => !emptied(own, k)) });
  }

  remove() {
    if (!this.selected) return;
    this.replace();
    this.commit();
  }

  rename(q, name) {
    this.doc = { ...this.doc, conditions: this.doc.conditions.with(q, { ...this.doc.conditions[q], name }) };
    this.commit();
  }

  /** Whether targets come from the true map, so that only sources need drawing. */
  get generates() {
    const { true_map: map, conditions } = this.doc;
    return Boolean(map) && (!conditions.length || conditions.some(({ target }) => !target.length));
  }

  /** A map replaces the drawn targets, which come back when it is removed. */
  setTrueMap(map) {
    const drawn = this.generates ? this.doc.drawn_targets : this.doc.conditions.map(({ name, target }) => [name, target]);
    const before = new Map(drawn ?? []);
    const conditions = this.doc.conditions.map((own) => ({ ...own, target: (!map && before.get(own.name)) || [] }));
    this.#reshape({ conditions: conditions.filter((own) => own.source.length), true_map: map, drawn_targets: drawn });
    this.commit();
  }

  /** Switch to another scene. `origin` tells scenes apart when undo goes back past the switch. */
  open(doc) {
    this.doc = { ...doc, origin: ++this.origins };
    this.selected = null;
    this.commit();
  }

  commit() {
    if (this.doc === this.committed) return;
    this.past = [...this.past.slice(1 - HISTORY), this.committed];
    this.future = [];
    this.committed = this.doc;
    this.onChange(true);
  }

  /** Drop what has changed since the last commit. */
  revert() {
    this.doc = this.committed;
    this.select(null);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.committed);
    this.doc = this.committed = from.pop();
    this.selected = null;
    this.onChange(true, true);
  }

  /** A scene's story no longer holds once its shapes have changed, nor does a true map between drawn shapes. */
  #reshape(change) {
    const name = this.doc.description ? `${this.doc.name}, edited` : this.doc.name;
    const true_map = this.generates ? this.doc.true_map : null;
    this.doc = { ...this.doc, name, description: "", preset: null, true_map, ...change };
    this.onChange(false);
  }
}
