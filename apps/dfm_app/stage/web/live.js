// The stage in the page: it can be edited, and asks Python for training. It is all that component.py talks to.
import { Probe, Replay } from "./aids.js";
import { plain, saveFile } from "./dom.js";
import { Editor } from "./editor.js";
import { LessonCard } from "./lesson.js";
import { Moves } from "./moves.js";
import { room } from "./room.js";
import { onOversizeFile, onSettingsChange } from "./settings.js";
import { Share } from "./share.js";
import { Stage } from "./stage.js";
import { Sweep } from "./sweep.js";
import { Table } from "./table.js";

const PATIENCE_MS = 2000;
const LOST_SERVER = "The lab's server did not answer. The drawing is safe: start dfm-lab again.";

export class LiveStage extends Stage {
  /** The last message sent. Answers to older ones are dropped. */
  revision = 0;
  /** What Python last said besides the panels: the controls' `settings`, the `link`, and so on. */
  about = {};

  /** `send(event, value, data)` hands the stage's value to Python: "submit" to train, "retry" to reset σ first. */
  constructor(element, setup, send) {
    super(element, setup);
    this.send = send;
    this.tab = this.root.closest("[role=tabpanel]");
    this.editor = new Editor(this);
    this.table = new Table(this.root.querySelector(".numbers"), this);
    this.moves = new Moves(this.root.querySelector(".moves"), this);
    this.card = new LessonCard(this.root.querySelector(".lesson"), this);
    this.probe = new Probe("probe", this);
    this.replay = new Replay("replay", this);
    this.sweep = new Sweep("sweep", this);
    this.exports = new Share("exports", this);
    onSettingsChange(this.tab, () => this.request());
    onOversizeFile(this.tab, () => this.about.megabytes, (notice) => this.notify(notice));
    this.onDrawing(false);
    const cue = room.join(this);
    if (cue) this.askForCue(cue);
    else this.request();
  }

  /** Whether the panels show, or are getting, what was last asked for. */
  get current() {
    return this.answered === this.revision && this.about.training;
  }

  /** All that a reload must bring back. Unlike a link, it may name files on the server or be unfinished. */
  get kept() {
    const { drawing, methods } = this.#value();
    return this.about.settings && { drawing, methods, view: this.look, settings: this.about.settings };
  }

  /** DFM keeps its panel, so that the two can be compared. */
  showBilevel() {
    (this.panels.findLast(({ method }) => method !== "dfm") ?? this.panels.at(-1)).method = "dfm-bilevel";
    this.request();
  }

  startBlank(dim) {
    this.drawing.open({ name: "My scene", description: "", dim, conditions: [] });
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
    this.render();
  }

  stop() {
    clearTimeout(this.pending);
    this.revision++;
    this.send("submit", this.#value(true));
    this.#halt("stopped");
  }

  ask(event, data) {
    this.send(event, this.#value(), data);
  }

  /** `cue` is {lesson}, {link} or {kept}. Python answers with the drawing, and sets the controls. */
  askForCue(cue) {
    this.revision++;
    this.ask("cue", cue);
    this.#expectAnswer();
  }

  showProgress({ revision, panels: texts, survey, error, ...about }) {
    if (revision !== this.revision) return;
    const panels = texts?.map((text) => JSON.parse(text));
    const stopped = !panels && !error && this.drawing.committed.conditions.length;
    this.about = { ...(stopped && this.about), ...plain(about), training: Boolean(panels) };
    if (error) this.#halt("idle");
    const failed = panels?.findIndex((view) => view.state === "failed") ?? -1;
    if (failed >= 0) this.notice = `${this.setup.methods[this.panels[failed].method].label}: ${panels[failed].status}`;
    if (error) this.notice = error;
    this.showResults({ revision, panels, survey });
    this.onLook();
  }

  showSigma(sigma) {
    this.sigma = sigma;
    this.render();
  }

  receive({ notice, news, drawing, cue, refused, blank, file, text, stamp }) {
    // Two messages in quick succession can both be announced as the later one.
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    if (blank) this.startBlank(this.drawing.doc.dim);
    if (refused) {
      room.coming = null;
      this.request();
    }
    if (notice || news || refused) this.notify(notice ?? refused, news);
    if (file) saveFile(file, text);
    if (drawing) this.drawing.open(plain(drawing));
    if (cue) this.#takeCue(plain(cue));
  }

  #takeCue({ drawing, methods, view }) {
    this.drawing.open({ ...drawing, panels: String(methods) === String(this.setup.panels) ? null : methods });
    if (!this.answered) this.drawing.past = [];
    this.panels.forEach((panel, i) => (panel.method = methods[i]));
    this.look = view;
    if (!drawing.conditions.length) this.choose({ tool: "pair" });
  }

  onDrawing(committed, travelled = false) {
    // Undo has brought back a scene that may be of another size than the σ1 on the slider.
    if (super.onDrawing() && travelled) {
      this.revision++;
      this.ask("retry");
    } else if (committed) {
      this.request();
    }
  }

  onLook() {
    // The base class looks around before the aids exist.
    if (!this.exports) return;
    for (const aid of [this.probe, this.replay, this.sweep, this.exports]) aid.update();
    room.remember();
  }

  render() {
    super.render();
    for (const part of [this.table, this.moves, this.card]) part?.render();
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

  #value(stopped = false) {
    const methods = this.panels.map((panel) => panel.method);
    return { revision: this.revision, drawing: this.drawing.committed, methods, stopped };
  }

  #halt(state) {
    for (const panel of this.panels) panel.halt(state);
    this.controls.render();
  }
}
