// Teaching aids that need Python, as tabs/aids.py serves them. The sweep and sharing have files of their own.
import { unpack, unpackPicture } from "./picture.js";

/** The stage calls `update` whenever anything changes, and each answer goes to `show`. */
export class Aid {
  serial = 0;
  wish = null;

  constructor(name, stage) {
    Object.assign(this, { name, stage, element: stage.root.querySelector(`.${name}`) });
  }

  /** Ask Python if the `wish` is a new one, and say whether it is. Wishing nothing calls the work off. */
  want(wish, data) {
    const text = wish ? JSON.stringify(wish) : null;
    if (text === this.wish) return false;
    this.wish = text;
    this.stage.ask(this.name, { serial: ++this.serial, off: !wish, ...data });
    return true;
  }

  receive(answer) {
    if (answer.serial !== this.serial || answer.stamp === this.stamp) return;
    this.stamp = answer.stamp;
    this.show(answer);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }
}

/** One point, traced through each finished panel. */
export class Probe extends Aid {
  update() {
    const { options, panels, current, revision } = this.stage;
    const done = panels.map((panel) => panel.state === "done");
    const wish = options.probe && current && done.some(Boolean) && [options.probe, revision, done];
    if (this.want(wish, { point: options.probe }) && !wish) this.show({});
  }

  show({ traces, state, status }) {
    this.stage.panels.forEach((panel, i) => (panel.trace = traces?.[i] && unpack(traces[i])));
    if (state === "failed") this.stage.notify(status);
  }
}

/** The panels as they were at each step of training. All show the same step of their field. */
export class Replay extends Aid {
  constructor(name, stage) {
    super(name, stage);
    this.slider = this.part("input");
    this.slider.oninput = () => this.#recall();
  }

  update() {
    const { options, panels, current, revision } = this.stage;
    this.element.hidden = !options.replay;
    const ready = options.replay && current && panels.every((panel) => panel.state === "done");
    if (this.want(ready && revision) || !ready) this.#wait(ready ? "Recording…" : "Waiting for the training to finish…");
  }

  #wait(words) {
    this.slider.disabled = true;
    this.part("output").value = words;
    for (const panel of this.stage.panels) panel.recall(null);
  }

  show({ panels: texts, status }) {
    const panels = texts?.map((text) => JSON.parse(text));
    const stuck = panels?.find((view) => view.state === "failed" || view.place);
    if (!panels || stuck) return this.#wait((stuck ?? { status }).status);
    const share = panels.reduce((sum, view) => sum + (view.progress ?? 0), 0) / panels.length;
    if (!panels.every((view) => view.frames)) return this.#wait(`Recording… ${Math.floor(100 * share)} %`);
    this.reels = panels.map(({ frames }) => {
      let interpolant;
      return frames.map(({ picture, ...view }) => {
        interpolant = picture.interpolant ?? interpolant;
        return { view, packed: { ...picture, interpolant } };
      });
    });
    const steps = this.reels.flatMap((reel) => reel.map(({ view }) => view.step));
    this.steps = [...new Set(steps)].filter(Boolean).sort((a, b) => a - b);
    this.bends = Math.max(...this.reels.map((reel) => reel.filter(({ view }) => !view.step).length));
    const last = this.bends + this.steps.length - 1;
    Object.assign(this.slider, { disabled: false, max: last, value: last });
    this.#recall();
  }

  #recall() {
    const place = Number(this.slider.value);
    const step = this.steps[place - this.bends] ?? 0;
    const words = step ? `Field step ${step} of ${this.steps.at(-1)}` : `Bending the paths, ${place + 1} of ${this.bends}`;
    this.part("output").value = this.slider.ariaValueText = words;
    this.reels.forEach((reel, i) => {
      const bending = reel.filter(({ view }) => !view.step);
      const frame = step
        ? reel.findLast(({ view }) => view.step <= step)
        : (bending[Math.floor((place * bending.length) / this.bends)] ?? reel[0]);
      frame.picture ??= unpackPicture(frame.packed);
      // While one method bends its paths, the others have only their straight ones to show.
      const shown = step ? frame : { view: {}, picture: { ...frame.picture, flow: null, field: null } };
      this.stage.panels[i].recall(step && frame === reel.at(-1) ? null : shown);
    });
  }
}
