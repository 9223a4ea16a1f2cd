// Presenter mode, the theme, and the keys that drive playback. The page and an exported file share them.
import { clamp } from "./dom.js";

const STEP = 0.02;

export class Presenter {
  /** `player()` is the clock on show. `turnPage(by)` moves through the lessons, or says that none is open. */
  constructor(element, player, turnPage = () => false, teaching = () => false) {
    Object.assign(this, { player, turnPage, teaching, button: element.querySelector(".present") });
    this.button.onclick = () => this.present(!this.presenting);
    element.querySelector(".theme").onclick = () => this.darken(!this.dark);
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || this.present(false));
    document.addEventListener("keydown", (event) => this.#key(event), true);
    // Space is for playing, so a button that the mouse has pressed does not keep the focus.
    document.addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur());
    // Nor does a slider while presenting, when the arrows are for t.
    document.addEventListener("pointerup", ({ target }) => this.presenting && target.type === "range" && target.blur());
  }

  get presenting() {
    return document.body.classList.contains("presenting");
  }

  get dark() {
    return document.body.classList.contains("dark");
  }

  darken(dark) {
    document.body.classList.toggle("dark", dark);
  }

  present(on) {
    document.body.classList.toggle("presenting", on);
    this.button.textContent = on ? "Exit" : "Present";
    // A phone, or a page that has just reloaded, is refused the full screen. The layout is there regardless.
    if (on) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  /** A clicker has two keys. Forwards plays what is paused, and then goes on to the next lesson or pauses. */
  #click(by) {
    const player = this.player();
    if (by > 0 && !player.playing) player.toggle(true);
    else if (this.turnPage(by)) return;
    else if (by > 0) player.toggle(false);
    else player.seek(0);
  }

  #key(event) {
    const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
    const player = this.player();
    if (!player || shiftKey || ctrlKey || metaKey || altKey || target.closest("dialog")) return;
    const typing = target.matches("input:not([type=range]), textarea, select");
    const steering = typing || target.matches("input, [role=tab]");
    const onStage = this.presenting || this.teaching();
    const by = /Right|Down/.test(key) ? 1 : -1;
    if (/^Page(Up|Down)$/.test(key) && onStage) this.#click(by);
    else if (/^Arrow(Up|Down)$/.test(key) && onStage && !steering) this.turnPage(by);
    else if (/^Arrow(Left|Right)$/.test(key) && !steering) player.seek(clamp(Math.round(player.t / STEP + by) * STEP, 0, 1));
    else if (key === " " && !typing && !target.matches("button")) player.toggle();
    else if (key === "p" && !typing) this.present(!this.presenting);
    else if (key === "d" && !typing) this.darken(!this.dark);
    else if (key === "Escape" && this.presenting) this.present(false);
    else return;
    event.preventDefault();
  }
}
