// How a training on pictures stands: its progress, its latest samples, its losses and its notes.
import { lossCurve } from "./charts.js";
import { make } from "./dom.js";

export class Monitor {
  constructor(root, boothHost) {
    this.boothHost = boothHost;
    this.status = make("p", { className: "status", role: "status" });
    this.bar = make("div", { className: "progress" }, make("i"));
    this.preview = make("img", { alt: "Held-out pictures, over their translations by the latest checkpoint" });
    [this.losses, this.notes] = ["losses", "notes"].map((className) => make("div", { className }));
    root.append(this.status, this.bar, make("div", { className: "details" }, this.preview, this.losses, this.notes));
  }

  show(news) {
    const { status = "", failed = false, share, preview, losses = {}, notes = [], model, saved, choose } = news || {};
    this.status.textContent = status;
    this.status.classList.toggle("failed", failed);
    this.bar.hidden = share === undefined;
    this.bar.firstChild.style.width = `${100 * share}%`;
    this.preview.hidden = !preview;
    if (preview && preview !== this.preview.src) this.preview.src = preview;
    this.losses.replaceChildren(...Object.entries(losses).map(([name, values]) => lossCurve(name, values)));
    if (this.notes.textContent !== notes.join("")) this.notes.replaceChildren(...notes.map((note) => make("p", {}, note)));
    // The booth turns to a model once, when it first appears. After that it only follows its checkpoints.
    if (saved && saved !== this.saved) this.boothHost.stage?.refresh(choose || model !== this.model ? model : undefined);
    if (saved) Object.assign(this, { saved, model });
  }
}
