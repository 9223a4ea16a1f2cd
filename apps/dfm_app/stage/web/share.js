// The dialog that hands out the link, and has Python export what is on the stage.
import { Aid } from "./aids.js";
import { saveEncoded } from "./dom.js";
import { room } from "./room.js";

const NO_LINK = "There is no link yet, since the scene or its settings are not complete.";
const TOO_LARGE = "This scene is too large for a link. Hand out its file instead, to be opened with Open file.";

export class Share extends Aid {
  /** The suffix that is being exported, or will be once the training ends. */
  suffix = null;

  constructor(name, stage) {
    super(name, stage);
    this.part(".copy").onclick = () => {
      // The newer clipboard call needs HTTPS, which a class's network does not have.
      this.part("input").select();
      this.#say(document.execCommand("copy") ? "The link is copied." : "Press Ctrl+C to copy the link.");
    };
    this.part(".file").onclick = () => stage.tab.querySelector(".save-scene").click();
    this.part(".close").onclick = () => this.element.close();
    this.element.onclick = ({ target }) => target === this.element && this.element.close();
    for (const button of this.element.querySelectorAll(".kinds button")) {
      button.onclick = () => {
        this.suffix = button.value;
        this.#say(stage.busy ? "Waiting for the training to finish…" : "Starting…");
        this.update();
      };
    }
  }

  open() {
    this.element.showModal();
    if (!this.suffix) this.#say("");
    this.update();
  }

  update() {
    const { about, busy, look } = this.stage;
    // An export that has begun keeps the picture it began with.
    if (this.suffix && (!busy || this.wish)) {
      this.want(this.suffix, { suffix: this.suffix, view: look, dark: room.presenter.dark });
    }
    if (!this.element.open) return;
    const linked = about.link && about.whole;
    const reach = room.address ? "" : " It opens wherever DFM Lab runs at this address.";
    const words = linked ? `It holds the scene, the settings, the seed and the view.${reach}` : NO_LINK;
    this.part(".about").textContent = about.link && !about.whole ? TOO_LARGE : words;
    const address = room.linkForOthers(this.stage);
    if (this.part("input").value !== address) this.part("input").value = address;
    this.part("input").hidden = this.part(".copy").hidden = !linked;
    this.part(".file").hidden = !about.link || about.whole;
  }

  show(answer) {
    const { state, status, progress, file } = answer;
    if (file) saveEncoded(answer);
    const ended = state === "done" || state === "failed";
    const words = { done: `Saved ${file}.`, failed: `Nothing was saved. ${status}`, waiting: status };
    this.#say(words[state] ?? `Drawing… ${Math.floor(100 * progress)} %`, ended ? 0 : progress);
    if (state === "failed" && !this.element.open) this.stage.notify(words.failed);
    if (ended) this.want((this.suffix = null));
  }

  #say(words, progress = 0) {
    this.part(".status").textContent = words;
    this.part(".progress i").style.width = `${100 * progress}%`;
  }
}
