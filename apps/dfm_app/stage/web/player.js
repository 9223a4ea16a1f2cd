// The one clock. It rests briefly at both ends, so that the start and the outcome can be seen.
import { clamp } from "./dom.js";

const [REST_BEFORE, TRAVEL, REST_AFTER] = [0.3, 3.6, 1.1];

export class Player {
  seconds = REST_BEFORE;
  backwards = false;

  /** `onToggle` runs when the clock starts, stops or is moved. */
  constructor(root, onToggle) {
    [this.button, this.scrub, this.clock] = [".play", ".scrub", ".clock"].map((name) => root.querySelector(name));
    this.button.onclick = () => this.toggle();
    this.scrub.oninput = () => this.seek(Number(this.scrub.value));
    this.toggle(true);
    this.onToggle = onToggle;
  }

  get t() {
    const share = clamp((this.seconds - REST_BEFORE) / TRAVEL, 0, 1);
    return this.backwards ? 1 - share : share;
  }

  /** Pause at `t`. */
  seek(t) {
    this.seconds = REST_BEFORE + TRAVEL * (this.backwards ? 1 - t : t);
    this.scrub.value = t;
    this.toggle(false);
  }

  toggle(playing = !this.playing) {
    this.playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
    this.onToggle?.();
  }

  restart() {
    this.seconds = 0;
    this.toggle(true);
  }

  tick(now) {
    const elapsed = Math.min((now - (this.last ?? now)) / 1000, 0.1);
    this.last = now;
    if (this.playing) this.seconds = (this.seconds + elapsed) % (REST_BEFORE + TRAVEL + REST_AFTER);
    const label = `t = ${this.t.toFixed(2)}`;
    if (label === this.clock.value) return;
    this.clock.value = label;
    if (this.playing) this.scrub.value = this.t;
  }
}
