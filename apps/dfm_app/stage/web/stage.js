// The stage: it holds the parts together, and is all that component.py talks to.
import { Camera } from "./camera.js";
import { showProfiles } from "./charts.js";
import { Controls } from "./controls.js";
import { readTheme, saveFile } from "./dom.js";
import { Drawing, ZONE } from "./drawing.js";
import { Editor } from "./editor.js";
import { Land } from "./land.js";
import { markerSets } from "./markers.js";
import { LandPainter } from "./paint-land.js";
import { Moves } from "./moves.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { attachPointer } from "./pointer.js";
import { onSettingsChange } from "./settings.js";
import { frameOf } from "./shapes.js";
import { Table } from "./table.js";
import { TruthPanel } from "./truth-panel.js";

const PATIENCE_MS = 2000;
const LOST_SERVER = "The lab's server did not answer. The drawing is safe: start dfm-lab again.";

export class Stage {
  options = {
    ...{ tool: "move", condition: 0, side: "source", height: 0, view: "orbit", table: false, moves: false },
    ...{ show: "flow", trails: true, paths: false, field: false, points: false, map: false },
  };
  /** A problem to show in the caption, and a passing word that is no problem. */
  notice = "";
  news = "";
  land = null;
  /** What Python says of the scene: the targets that its true map generates, and the assumptions it breaks. */
  survey = null;
  /** The last message sent, and the last one that asked for training. Answers to older ones are dropped. */
  revision = 0;
  wantedRevision = 0;
  answered = 0;

  /** `send(event, value)` hands the stage's value to Python: "submit" to train, "retry" to reset σ first. */
  constructor(element, setup, send) {
    this.root = element.querySelector(".stage");
    this.setup = setup;
    this.send = send;
    this.sigma = setup.sigma;
    this.root.style.setProperty("--time-colours", `linear-gradient(90deg, ${setup.style.timeColours})`);
    this.camera = new Camera(setup.onTerrain);
    this.root.classList.toggle("on-terrain", setup.onTerrain);
    // A drawing survives a reload of its tab, which Gradio also does when its server comes back.
    this.keepAs = `${import.meta.url} ${setup.name}`;
    const kept = JSON.parse(sessionStorage.getItem(this.keepAs));
    this.drawing = new Drawing(kept ?? setup.drawing, (...how) => this.#onDrawing(...how));
    this.editor = new Editor(this);
    this.player = new Player(this.root);
    this.controls = new Controls(this.root, this);
    this.table = new Table(this.root.querySelector(".numbers"), this);
    const blueprint = this.root.querySelector(".blueprint");
    this.panels = setup.panels.map((method) => new Panel(blueprint.firstElementChild.cloneNode(true), method, this));
    this.truth = new TruthPanel(blueprint.lastElementChild, this);
    this.moves = new Moves(this.root.querySelector(".moves"), this);
    blueprint.remove();
    this.root.querySelector(".panels").append(...[...this.panels, this.truth].map((panel) => panel.element));
    for (const plot of this.plots) attachPointer(plot, this);

    onSettingsChange(this.root.closest("[role=tabpanel]"), () => this.request());
    new MutationObserver(() => this.refocus()).observe(document.body, { attributeFilter: ["class"] });
    this.#onDrawing(true, Boolean(kept));
    requestAnimationFrame((now) => this.#frame(now));
  }

  get busy() {
    return this.panels.some((panel) => panel.busy);
  }

  get plots() {
    return [...this.panels, this.truth].map((panel) => panel.plot);
  }

  get showsMap() {
    return this.options.map && Boolean(this.drawing.doc.true_map);
  }

  get generated() {
    const { conditions, true_map: map } = this.drawing.doc;
    return (map && this.survey?.targets.filter(({ q }) => conditions[q])) || [];
  }

  /** DFM keeps its panel, so that the two can be compared. */
  showBilevel() {
    (this.panels.findLast(({ method }) => method !== "dfm") ?? this.panels.at(-1)).method = "dfm-bilevel";
    this.request();
  }

  /** Ask for training. Calls that come together are sent as one. */
  request() {
    clearTimeout(this.pending);
    this.wantedRevision = ++this.revision;
    this.notice = this.news = "";
    const empty = !this.drawing.committed.conditions.length;
    if (empty) this.#halt("idle");
    this.pending = setTimeout(() => this.send("submit", this.#value(empty)), 10);
    this.#expectAnswer();
    this.#render();
  }

  stop() {
    clearTimeout(this.pending);
    this.revision++;
    this.send("submit", this.#value(true));
    this.#halt("stopped");
  }

  showProgress({ revision, panels, survey, error }) {
    if (revision !== this.revision) return;
    if (!this.answered) this.refocus();
    if (survey && this.answered !== revision) this.#onSurvey(JSON.parse(JSON.stringify(survey)));
    this.answered = revision;
    if (error) this.#halt("idle");
    panels?.forEach((view, i) => this.panels[i].receive(view, revision));
    const failed = panels?.findIndex((view) => view.state === "failed") ?? -1;
    if (failed >= 0) this.notice = `${this.setup.methods[this.panels[failed].method].label}: ${panels[failed].status}`;
    if (error) this.notice = error;
    this.controls.render();
  }

  showSigma(sigma) {
    this.sigma = sigma;
    this.#render();
  }

  receive({ notice, news, drawing, blank, file, text, stamp }) {
    // Two messages in quick succession can both be announced as the later one.
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    if (blank) this.startBlank(this.drawing.doc.dim);
    if (notice || news) this.notify(notice, news);
    if (file) saveFile(file, text);
    if (drawing) this.drawing.open(JSON.parse(JSON.stringify(drawing)));
  }

  notify(notice = "", news = "") {
    Object.assign(this, { notice, news });
    this.controls.render();
  }

  /** Change options. In 3D, drawing happens in the plan and the orbit only looks. */
  choose(change) {
    Object.assign(this.options, change);
    const looking = change.view === "orbit" || change.view === "front";
    if (looking) this.options.tool = "move";
    if (looking && this.setup.onTerrain) this.camera.face(change.view);
    if (this.options.tool !== "move") this.options.view = "plan";
    const orbiting = this.drawing.doc.dim === 3 && this.options.view !== "plan";
    if (orbiting !== this.camera.orbiting || looking || "points" in change) {
      this.camera.orbiting = orbiting;
      this.refocus();
    }
    this.#render();
  }

  startBlank(dim) {
    this.drawing.open({ name: "My scene", description: "", dim, conditions: [] });
  }

  fit() {
    this.camera.fit([...this.drawing.items, ...this.generated].map(({ shape }) => shape));
    this.refocus();
  }

  refocus() {
    const { style, onTerrain } = this.setup;
    this.theme = readTheme(this.root);
    if (this.markers?.ratio !== devicePixelRatio) this.markers = markerSets(style, onTerrain ? 5 : 7);
    for (const plot of this.plots) plot.refocus();
  }

  /** Gradio says nothing when its server has gone, so a long silence is checked on. */
  #expectAnswer() {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(async () => {
      if (this.answered === this.revision && !this.busy) return;
      if (await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => null)) {
        return this.#expectAnswer();
      }
      this.notice = LOST_SERVER;
      this.#halt("idle");
    }, PATIENCE_MS);
  }

  #value(stopped) {
    const methods = this.panels.map((panel) => panel.method);
    return { revision: this.revision, drawing: this.drawing.committed, methods, stopped };
  }

  #halt(state) {
    for (const panel of this.panels) panel.halt(state);
    this.controls.render();
  }

  #onSurvey(survey) {
    this.survey = survey;
    if (this.refit && survey.targets.length) this.fit();
    this.refit = false;
    this.#render();
  }

  #onDrawing(committed, travelled = false) {
    const { doc, selected, selectedShape } = this.drawing;
    const switched = doc.origin !== this.origin;
    if (switched) {
      this.origin = doc.origin;
      // A scene may bring its own methods, and the usual ones then return with the next scene.
      const methods = doc.panels ?? (this.borrowed && this.setup.panels);
      this.borrowed = Boolean(doc.panels);
      if (methods) this.panels.forEach((panel, i) => (panel.method = methods[i]));
      for (const panel of this.panels) panel.clear();
      Object.assign(this, { survey: null, refit: true });
      this.options.map = this.drawing.generates;
      this.#loadLand(doc.terrain);
      this.fit();
      const [tool, height] = [doc.conditions.length ? "move" : "pair", Number(this.camera.middle[2].toPrecision(9))];
      this.choose({ view: tool === "move" ? "orbit" : "plan", tool, condition: 0, side: "source", height });
    }
    if (selected && selected.side !== ZONE) {
      this.choose({ condition: selected.q, side: selected.side, height: frameOf(selectedShape).centre[2] ?? 0 });
    } else {
      this.choose({ condition: Math.min(this.options.condition, doc.conditions.length) });
    }
    // Undo or a reload has brought back a scene that may be of another size than the σ1 on the slider.
    if (switched && travelled) {
      this.revision++;
      this.send("retry", this.#value(false));
    } else if (committed) {
      this.request();
    }
    if (committed) sessionStorage.setItem(this.keepAs, JSON.stringify(doc));
  }

  async #loadLand(ref) {
    this.land = this.camera.land = this.landPainter = null;
    const packed = ref && (await this.setup.fetchTerrain(ref));
    if (!packed || ref !== this.drawing.doc.terrain) return;
    this.land = this.camera.land = new Land(packed);
    this.landPainter = new LandPainter(this.land, this.setup.style.groundColours);
    this.refocus();
    this.#render();
  }

  #render() {
    this.controls.render();
    this.table.render();
    this.moves.render();
    for (const plot of this.plots) plot.outdated = true;
  }

  #frame(now) {
    requestAnimationFrame((next) => this.#frame(next));
    if (!this.root.offsetParent) return;
    this.player.tick(now);
    if (this.setup.onTerrain) {
      if (this.chartsOutdated) showProfiles(this.panels, this.setup.style.colours);
      this.chartsOutdated = false;
      for (const panel of this.panels) panel.part("profiles").style.setProperty("--t", this.player.t);
    }
    const editing = this.drawing.doc !== this.drawing.committed;
    for (const panel of this.panels) {
      const sigma = this.setup.methods[panel.method].avoids ? this.sigma : 0;
      panel.plot.paint(this.player.t, { faded: editing || panel.outdated, sigma });
    }
    this.truth.paint(editing || this.panels[0].outdated);
  }
}
