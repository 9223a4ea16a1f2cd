// One method's panel: which result it shows, and the words and loss curves under it.
import { lossCurve } from "./charts.js";
import { make } from "./dom.js";
import { unpackPicture } from "./picture.js";
import { Plot } from "./plot.js";

export class Panel {
  /** The report on show and the last finished one, each as {view, picture, revision}. */
  shown = null;
  finished = null;
  /** A frame of the replay that stands in for the one on show, a pinned run, and the probe's path. */
  recalled = null;
  ghost = null;
  trace = null;
  state = "waiting";
  status = "Starting…";

  constructor(element, method, stage) {
    this.element = element;
    this.stage = stage;
    this.plot = new Plot(this.part("plot"), stage);
    this.select = element.querySelector("select");
    this.select.append(...Object.entries(stage.setup.methods).map(([value, m]) => make("option", { value }, m.label)));
    this.select.value = method;
    this.select.onchange = () => {
      this.clear();
      stage.request();
    };
    this.part("pin").onclick = () => this.#pin();
    this.render();
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  get method() {
    return this.select.value;
  }

  set method(method) {
    if (method !== this.method) this.clear();
    this.select.value = method;
    this.render();
  }

  get busy() {
    return this.state === "waiting" || this.state === "training";
  }

  /** Whether the picture belongs to an earlier scene or earlier settings, with nothing on its way. */
  get outdated() {
    return Boolean(this.shown) && !this.busy && this.shown.revision < this.stage.wantedRevision;
  }

  /** Forget the results, which are of another method or another scene. A ghost outlasts only the first. */
  clear(ghostToo = false) {
    if (ghostToo) this.ghost = null;
    this.shown = this.finished = this.recalled = null;
    this.state = "waiting";
    this.status = "Starting…";
    this.render();
  }

  recall(frame) {
    if (frame === this.recalled) return;
    this.recalled = frame;
    this.render();
  }

  #pin() {
    const { view, picture } = this.recalled ?? this.shown ?? {};
    const label = `Ghost: ${this.stage.setup.methods[this.method].label}, ${view?.settings}\n${view?.verdict ?? ""}`;
    this.ghost = this.ghost ? null : { picture, label };
    this.render();
  }

  receive(view, revision) {
    if (view.state === "failed") return this.halt("failed");
    const mark = `${revision} ${view.state} ${view.progress} ${view.status}`;
    if (mark === this.mark) return;
    this.mark = mark;
    this.state = view.state;
    this.status = view.status;
    this.progress = view.progress;
    if (view.picture) {
      const { picture: packed, ...rest } = view;
      const data = (packed.flow ?? packed.interpolant).data;
      const picture = data === this.shown?.data ? this.shown.picture : unpackPicture(packed);
      this.shown = { view: rest, picture, data, revision };
      if (view.state === "done") this.finished = this.shown;
    }
    this.render();
  }

  /** No more is coming. A stopped run keeps the flow it has learned so far; otherwise the last result returns. */
  halt(state) {
    if (state === "stopped" && !this.busy) return;
    if (state !== "stopped" || !this.shown?.picture.flow) this.shown = this.finished;
    this.state = state;
    this.status = { stopped: "Stopped", failed: "No result", idle: "No result yet" }[state];
    this.mark = null;
    this.render();
  }

  render() {
    const { view = {}, picture = null } = this.recalled ?? this.shown ?? {};
    const partial = !this.busy && view.state === "training";
    this.element.dataset.state = this.state;
    this.part("summary").textContent = this.part("summary").title = this.stage.setup.methods[this.method].summary;
    this.part("progress").firstChild.style.width = this.state === "training" ? `${100 * this.progress}%` : 0;

    const judged = !this.busy && view.verdict;
    this.part("verdict").textContent = judged ? view.verdict : this.recalled ? "Part-way through training" : this.status;
    this.part("verdict").dataset.grade = judged && !this.outdated ? view.grade : "";
    this.part("gloss").textContent = view.gloss ?? "";
    this.part("gloss").hidden = !(judged && view.gloss);
    this.part("gloss").dataset.grade = this.part("verdict").dataset.grade;
    const figures = (view.figures ?? []).map(({ name, text, hint }) =>
      make("span", { title: hint }, `${name} `, make("b", {}, text)),
    );
    const soFar = this.state === "training" && view.state === "training" && view.verdict ? `So far, ${view.verdict}` : "";
    this.part("figures").replaceChildren(...(this.busy ? [soFar] : figures));
    this.part("losses").replaceChildren(...Object.entries(view.losses ?? {}).map((loss) => lossCurve(...loss)));

    const notes = [
      this.outdated && "Earlier result",
      partial && `Stopped at ${Math.floor(100 * view.progress)} % of training`,
      "seed" in view && this.stage.panels.filter(({ method }) => method === this.method).length > 1 && `Seed ${view.seed}`,
      view.step && `Step ${view.step}`,
      picture && !picture.flow && "Interpolant",
    ];
    this.part("badge").textContent = notes.filter(Boolean).join(" · ");
    this.part("badge").hidden = !notes.some(Boolean);
    Object.assign(this.part("pin"), { ariaPressed: Boolean(this.ghost), disabled: !this.ghost && !picture?.flow });
    Object.assign(this.part("ghost"), { hidden: !this.ghost, textContent: this.ghost?.label ?? "" });
    this.plot.show(picture);
    this.plot.outdated = true;
    this.stage.chartsOutdated = true;
  }
}
