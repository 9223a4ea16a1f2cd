// The Faces tab: one picture, each trained method's morph of it, and one clock. booth.py answers its calls.
import { copyOf, Cropper } from "./cropper.js";
import { make, saveFile } from "./dom.js";
import { Morph } from "./morph.js";
import { Player } from "./player.js";

const DRAWN =
  "These models know only drawn faces. A gold frame should turn blue, and a blue one gold. " +
  "Straight lines meet in grey half-way, and lose track; DFM goes round.";
const LOST_SERVER = "The lab's server did not answer. Start dfm-lab again.";
const SAMPLES = 8;

async function decoded(src) {
  const image = make("img", { src });
  await image.decode();
  return image;
}

export class Booth {
  reverse = false;
  morphs = [];
  /** The sample on show, if the picture is one. */
  sample = 0;
  /** Each change makes a new wish. The panels are `settled` once they show the latest. */
  wish = 0;
  settled = false;

  constructor(element, server, timeColours) {
    this.root = element.querySelector(".booth");
    this.root.style.setProperty("--time-colours", `linear-gradient(90deg, ${timeColours})`);
    this.server = server;
    this.player = new Player(this.root);
    this.player.seek(1);
    this.cropper = new Cropper(this.#part("crop"), this.#part("zoom"), (moved) => {
      if (moved) this.sample = null;
      this.#translate();
    });
    const chooser = this.root.querySelector("[type=file]");
    this.#part("upload").onclick = () => chooser.click();
    chooser.onchange = () => this.#open(chooser.files[0]).then(() => (chooser.value = ""));
    this.root.ondragover = (event) => event.preventDefault();
    this.root.ondrop = (event) => {
      event.preventDefault();
      this.#open(event.dataTransfer.files[0]);
    };
    this.#part("webcam").onclick = () => this.#useCamera();
    this.#part("model").onchange = (event) => this.refresh(event.target.value);
    for (const button of this.#part("direction").children) button.onclick = () => this.#turn(button.value === "reverse");
    this.#part("save-picture").onclick = () => this.#savePicture();
    this.#part("save-gif").onclick = () => this.#saveGif();
    this.refresh();
    requestAnimationFrame((now) => this.#frame(now));
  }

  /** List the models again, and show `name`'s latest checkpoint. */
  async refresh(name = this.model?.name) {
    const asked = (this.listing = this.#ask("models", { model: name ?? null }));
    const answer = await asked;
    const samples = answer?.samples && (await decoded(answer.samples).catch(() => null));
    if (!answer || asked !== this.listing) return;
    const before = this.model;
    this.model = answer.models.find((model) => model.name === answer.chosen);
    this.#part("model").replaceChildren(...answer.models.map(({ name, title }) => make("option", { value: name }, title)));
    this.#part("model").value = answer.chosen;
    const kept = before?.name === this.model.name ? this.morphs : [];
    this.morphs = this.model.methods.map((method) => {
      const morph = kept.find(({ name }) => name === method.name) ?? new Morph(method, (t) => this.player.seek(t));
      morph.facts.textContent = method.facts;
      return morph;
    });
    this.#part("panels").replaceChildren(...this.morphs.map((morph) => morph.element));
    this.samples = samples;
    this.#turn(this.reverse, false);
  }

  #part(name) {
    return this.root.querySelector(`.${name}`);
  }

  /** The server's answer, or nothing once the problem is on show. */
  async #ask(name, question) {
    const answer = (await this.server[name](question).catch(() => null)) ?? { error: LOST_SERVER };
    if (!answer.error) return answer;
    this.#say(answer.error);
    return null;
  }

  #say(problem = this.model?.error) {
    const caption = this.#part("caption");
    caption.classList.toggle("problem", Boolean(problem));
    if (problem) return caption.replaceChildren(problem);
    if (!this.model) return;
    const told = `Training saw the conditions ${this.model.conditions.map((name) => `“${name}”`).join(", ")}.`;
    const onclick = () => {
      const fold = document.querySelector("#training > button");
      if (!fold.classList.contains("open")) fold.click();
      setTimeout(() => fold.scrollIntoView({ behavior: "smooth" }), 100);
    };
    const real = make("button", { onclick }, "Train on real faces");
    caption.replaceChildren(...(this.model.drawn ? [DRAWN, real] : [`${told} Translation is given no label.`]));
  }

  #tile(row, column) {
    const side = this.samples.height / 2;
    return copyOf(this.samples, side, side, [column * side, row * side, side, side]);
  }

  #turn(reverse, rewind = true) {
    this.reverse = this.player.backwards = reverse;
    if (rewind) this.player.seek(reverse ? 0 : 1);
    const buttons = Array.from({ length: this.samples ? SAMPLES : 0 }, (_, k) =>
      make("button", { ariaLabel: `Sample ${k + 1}`, onclick: () => this.#pick(k) }, this.#tile(Number(reverse), k)),
    );
    this.#part("samples").replaceChildren(...buttons);
    if (this.samples && this.sample !== null) this.#pick(this.sample);
    else this.#translate();
  }

  #pick(sample) {
    this.sample = sample;
    this.cropper.show(this.#tile(Number(this.reverse), sample), false);
  }

  async #open(file) {
    if (!file) return;
    try {
      await this.cropper.open(file);
      this.sample = null;
      this.#render();
    } catch {
      this.#say(`Cannot read ${file.name}: it is damaged, or not a JPEG, PNG, WebP, AVIF, GIF or BMP picture.`);
    }
  }

  async #useCamera() {
    if (this.cropper.video) return this.cropper.takePhoto();
    if (!navigator.mediaDevices) return this.#say("Browsers offer the webcam only on localhost or over HTTPS.");
    try {
      await this.cropper.openCamera();
      this.sample = null;
      this.#render();
    } catch (error) {
      this.#say(`The webcam cannot be used: ${error.message}. Open a photo instead.`);
    }
  }

  #render() {
    for (const button of this.#part("direction").children) {
      button.ariaPressed = String((button.value === "reverse") === this.reverse);
    }
    [...this.#part("samples").children].forEach((button, k) => (button.ariaPressed = String(k === this.sample)));
    const filming = Boolean(this.cropper.video);
    Object.assign(this.#part("webcam"), { textContent: filming ? "Take it" : "Webcam", ariaPressed: String(filming) });
    const truth = this.#part("truth");
    truth.hidden = !(this.model?.drawn && this.samples && this.sample !== null);
    if (!truth.hidden) truth.firstElementChild.replaceWith(this.#tile(Number(!this.reverse), this.sample));
    for (const name of ["save-picture", "save-gif"]) this.#part(name).disabled = !(this.settled && this.morphs.length);
  }

  get #question() {
    return { model: this.model.name, reverse: this.reverse, picture: this.cropper.cut().toDataURL() };
  }

  /** One call is under way at a time, so a drag never piles up work. */
  async #translate() {
    this.wish++;
    this.settled = false;
    this.#say();
    this.#render();
    for (const { wait } of this.morphs) wait.textContent = this.cropper.image ? "Loading the model…" : "Open a photo.";
    if (!this.cropper.image || !this.model) return;
    for (const morph of this.morphs) morph.busy = true;
    if (this.working) return;
    this.working = true;
    for (let wish; wish !== this.wish; ) {
      wish = this.wish;
      const question = this.#question;
      for (const morph of this.morphs) {
        const strip = (await this.#ask("morph", { ...question, method: morph.name }))?.strips[morph.name];
        if (strip) morph.show(await decoded(strip), question.reverse);
        morph.busy = !strip || wish !== this.wish;
        if (!strip || wish !== this.wish) break;
      }
    }
    this.working = false;
    this.settled = this.morphs.every((morph) => morph.element.ariaBusy === "false");
    this.#render();
  }

  #savePicture() {
    const side = 256;
    const canvas = make("canvas", { width: side * (this.morphs.length + 1), height: side });
    canvas.getContext("2d").drawImage(this.cropper.cut(side), 0, 0);
    this.morphs.forEach((morph, k) => morph.draw(canvas, this.reverse ? 0 : 1, k + 1));
    canvas.toBlob((blob) => saveFile(`${["photo", ...this.morphs.map(({ name }) => name)].join("_")}.png`, blob));
  }

  async #saveGif() {
    const button = Object.assign(this.#part("save-gif"), { disabled: true });
    const answer = await this.#ask("gif", this.#question);
    if (answer) saveFile("morph.gif", await (await fetch(answer.gif)).blob());
    button.disabled = false;
  }

  #frame(now) {
    requestAnimationFrame((later) => this.#frame(later));
    if (!this.root.offsetParent) return;
    this.player.tick(now);
    this.root.style.setProperty("--t", this.player.t);
    for (const morph of this.morphs) morph.paint(this.player.t);
  }
}
