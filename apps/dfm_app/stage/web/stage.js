// The stage: panels that share a drawing, a camera and a clock. live.js adds editing and the server.
import { Camera } from "./camera.js";
import { showProfiles } from "./charts.js";
import { Controls } from "./controls.js";
import { plain, readTheme } from "./dom.js";
import { Drawing, ZONE } from "./drawing.js";
import { Land } from "./land.js";
import { markerSets } from "./markers.js";
import { LandPainter } from "./paint-land.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { attachPointer } from "./pointer.js";
import { frameOf } from "./shapes.js";
import { TruthPanel } from "./truth-panel.js";

/** The options that belong to a cue's view, as cue.py's `Look` has them. */
const LOOK = {
  ...{ show: "flow", trails: true, paths: false, field: false, points: false, view: "orbit" },
  ...{ probe: null, spot: null, sweep: false, replay: false, lesson: null },
};

export class Stage {
  options = { ...LOOK, map: false, tool: "move", condition: 0, side: "source", height: 0, table: false, moves: false };
  /** A problem to show in the caption, and a passing word that is no problem. */
  notice = "";
  news = "";
  land = null;
  /** What Python says of the scene: the targets that its true map generates, and the assumptions it breaks. */
  survey = null;
  /** The point of the scene that the mouse is over. */
  hover = null;
  /** The last request for training, and the last one answered. */
  wantedRevision = 0;
  answered = 0;

  constructor(element, setup) {
    this.root = element.querySelector(".stage");
    this.setup = setup;
    this.sigma = setup.sigma;
    this.root.style.setProperty("--time-colours", `linear-gradient(90deg, ${setup.style.timeColours})`);
    this.camera = new Camera(setup.onTerrain, setup.style.angles);
    this.root.classList.toggle("on-terrain", setup.onTerrain);
    this.drawing = new Drawing(setup.drawing, (...how) => this.onDrawing(...how));
    this.player = new Player(this.root, () => this.onLook());
    this.controls = new Controls(this.root, this);
    const blueprint = this.root.querySelector(".blueprint");
    this.panels = setup.panels.map((method) => new Panel(blueprint.firstElementChild.cloneNode(true), method, this));
    this.truth = new TruthPanel(blueprint.lastElementChild, this);
    blueprint.remove();
    this.root.querySelector(".panels").prepend(...[...this.panels, this.truth].map((panel) => panel.element));
    for (const plot of this.plots) attachPointer(plot, this);
    new MutationObserver(() => this.refocus()).observe(document.body, { attributeFilter: ["class"] });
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

  /** The view, as far as it differs from the one that the scene opens with. */
  get look() {
    const { options, player, camera, drawing } = this;
    const usual = { ...LOOK, map: drawing.generates, ...(drawing.doc.dim === 2 && { view: options.view }) };
    return {
      ...Object.fromEntries(Object.keys(usual).filter((name) => options[name] !== usual[name]).map((n) => [n, options[n]])),
      ...(!player.playing && { t: Number(player.t.toFixed(3)) }),
      ...((camera.moved || !drawing.doc.preset) && { camera: camera.state }),
    };
  }

  set look({ t = null, camera, map, ...options }) {
    this.choose({ ...LOOK, ...options, map: map ?? this.drawing.generates });
    if (t === null) this.player.restart();
    else this.player.seek(t);
    if (camera) Object.assign(this.camera, camera, { moved: true });
    this.refocus();
  }

  /** The view has changed. */
  onLook() {}

  showResults({ revision, panels, survey }) {
    if (!this.answered) this.refocus();
    if (survey && this.answered !== revision) {
      this.survey = plain(survey);
      if (this.refit && survey.targets.length && !this.camera.moved) this.fit();
      this.refit = false;
      this.render();
    }
    this.answered = revision;
    panels?.forEach((view, i) => this.panels[i].receive(view, revision));
    this.controls.render();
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
    this.render();
    this.onLook();
  }

  fit() {
    this.camera.fit([...this.drawing.items, ...this.generated].map(({ shape }) => shape));
    this.refocus();
  }

  refocus() {
    const { style, onTerrain } = this.setup;
    this.theme = readTheme(this.root);
    const size = Math.round((onTerrain ? 5 : 7) * this.theme.large);
    if (this.markers?.ratio !== devicePixelRatio || this.markers.size !== size) this.markers = markerSets(style, size);
    for (const plot of this.plots) plot.refocus();
    this.onLook();
  }

  /** Follow a change of the drawing, and say whether it is another scene. */
  onDrawing() {
    const { doc, selected, selectedShape } = this.drawing;
    const switched = doc.origin !== this.origin;
    if (switched) {
      this.origin = doc.origin;
      // A scene may bring its own methods, and the usual ones then return with the next scene.
      const methods = doc.panels ?? (this.borrowed && this.setup.panels);
      this.borrowed = Boolean(doc.panels);
      if (methods) this.panels.forEach((panel, i) => (panel.method = methods[i]));
      for (const panel of this.panels) panel.clear(true);
      Object.assign(this, { survey: null, refit: true, hover: null });
      Object.assign(this.options, { map: this.drawing.generates, probe: null, spot: null });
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
    return switched;
  }

  async #loadLand(ref) {
    this.land = this.camera.land = this.landPainter = null;
    const packed = ref && (await this.setup.fetchTerrain(ref));
    if (!packed || ref !== this.drawing.doc.terrain) return;
    this.land = this.camera.land = new Land(packed);
    this.landPainter = new LandPainter(this.land, this.setup.style.groundColours);
    this.refocus();
    this.render();
  }

  render() {
    this.controls.render();
    for (const plot of this.plots) plot.outdated = true;
  }

  #frame(now) {
    requestAnimationFrame((next) => this.#frame(next));
    if (!this.root.offsetParent) return;
    const { player, options } = this;
    player.tick(now);
    if (this.setup.onTerrain) {
      if (this.chartsOutdated) showProfiles(this.panels, this.setup.style.colours);
      this.chartsOutdated = false;
      for (const panel of this.panels) panel.part("profiles").style.setProperty("--t", player.t);
    }
    const editing = this.drawing.doc !== this.drawing.committed;
    const spot = player.playing || editing ? null : (this.hover ?? options.spot);
    for (const panel of this.panels) {
      const sigma = this.setup.methods[panel.method].avoids ? this.sigma : 0;
      const trace = panel.recalled ? null : panel.trace;
      panel.plot.paint(player.t, { faded: editing || panel.outdated, sigma, spot, trace, ghost: panel.ghost?.picture });
    }
    this.truth.paint(editing || this.panels[0].outdated);
  }
}
