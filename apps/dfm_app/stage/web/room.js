// What the tabs share: the address, what survives a reload, the lessons, and presenting.
import { Presenter } from "./presenter.js";

const TABS = ["blobs", "faces", "terrain"];
const REMEMBER_MS = 250;
// An upgrade changes this address, and the link then stands in for what the older page kept.
const KEPT = import.meta.url;

class Room {
  lessons = [];
  stages = {};
  /** Cues for stages whose tab has yet to load. */
  waiting = {};

  constructor() {
    this.before = JSON.parse(sessionStorage.getItem(KEPT)) ?? { stages: {} };
    this.tab = this.#linkedTab;
    if (this.#linksScene && location.hash !== this.before.hash) this.waiting[this.tab] = { link: location.hash };
  }

  get #linkedTab() {
    return TABS.find((tab) => tab === new URLSearchParams(location.hash.slice(1)).get("tab")) ?? "blobs";
  }

  get #linksScene() {
    return /[#&](scene|terrain|drawing|large)=/.test(location.hash) && this.#linkedTab !== "faces";
  }

  get stage() {
    return this.stages[this.tab];
  }

  /** The place of the lesson in progress, or -1. One that has been asked for counts already. */
  get lesson() {
    return this.lessons.findIndex(({ name }) => name === (this.coming ?? this.stage?.options.lesson));
  }

  /** `address` is where a class reaches this page, if it is open to one. */
  open(element, lessons, address) {
    Object.assign(this, { element, lessons, address });
    element.closest("#title").room = this;
    const player = () => document.querySelector(`#${this.tab} .stage-host`)?.stage?.player;
    this.presenter = new Presenter(element, player, (by) => this.turnPage(by), () => this.lesson >= 0);
    if ("dark" in this.before) this.presenter.darken(this.before.dark);
    if (this.before.presenting) this.presenter.present(true);
    const close = () => this.stage?.choose({ lesson: null });
    element.querySelector(".lessons").onclick = () => (this.lesson < 0 ? this.teach(0) : close());
    element.querySelector(".hand-out").onclick = () => this.stage?.exports.open();
    addEventListener("hashchange", () => this.#cue(this.#linkedTab, this.#linksScene && { link: location.hash }));
    addEventListener("pagehide", () => this.#keep());
    for (const stage of Object.values(this.stages)) stage.render();
    this.#cue(this.tab);
  }

  /** A stage has loaded. Give it the cue to start from, if any. */
  join(stage) {
    const { tab } = stage.setup;
    const kept = this.before.stages[tab];
    this.stages[tab] = stage;
    return this.waiting[tab] ?? (kept && { kept });
  }

  /** Gradio has shown a tab. */
  enter(tab) {
    if (tab !== this.tab) this.coming = null;
    this.tab = tab;
    this.element.querySelector(".hand-out").disabled = tab === "faces";
    this.remember();
  }

  teach(place) {
    const { name, tab } = this.lessons[place];
    this.#cue(tab, { lesson: name });
    this.coming = name;
  }

  /** Go to a neighbouring lesson, and say whether there is one. */
  turnPage(by) {
    const there = this.lesson >= 0 && this.lesson + by in this.lessons;
    if (there) this.teach(this.lesson + by);
    return there;
  }

  #cue(tab, cue) {
    this.enter(tab);
    this.#showTab();
    if (cue && this.stage) this.stage.askForCue(cue);
    else if (cue) this.waiting[tab] = cue;
  }

  /** Gradio draws its tabs a moment after this script has loaded. */
  #showTab() {
    const button = document.getElementById(`${this.tab}-button`);
    if (!button) requestAnimationFrame(() => this.#showTab());
    else if (button.ariaSelected !== "true") button.click();
  }

  /** A stage's link is Python's, with the view added. */
  #hashOf(stage) {
    if (!stage?.about.link) return `#v=1&tab=${this.tab}`;
    const view = JSON.stringify(stage.look);
    return `#${stage.about.link}${view === "{}" ? "" : `&view=${encodeURIComponent(view)}`}`;
  }

  linkForOthers(stage) {
    const link = new URL(this.#hashOf(stage), location.href);
    if (this.address && ["127.0.0.1", "localhost"].includes(link.hostname)) link.hostname = this.address;
    return link.href;
  }

  /** Bring the address up to date, once things have stood still for a moment. */
  remember() {
    if (this.stage?.options.lesson === this.coming) this.coming = null;
    this.element?.querySelector(".lessons").setAttribute("aria-pressed", this.lesson >= 0);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      // A link that is still being opened stays as it is.
      if (this.tab === "faces" || this.stage?.answered) history.replaceState(null, "", this.#hashOf(this.stage));
      this.#keep();
    }, REMEMBER_MS);
  }

  #keep() {
    const now = Object.entries(this.stages).flatMap(([tab, { kept }]) => (kept ? [[tab, kept]] : []));
    const stages = { ...this.before.stages, ...Object.fromEntries(now) };
    const hash = this.stage?.answered ? location.hash : this.before.hash;
    const { dark, presenting } = this.presenter ?? this.before;
    sessionStorage.setItem(KEPT, JSON.stringify({ stages, hash, dark, presenting }));
  }
}

export const room = new Room();
