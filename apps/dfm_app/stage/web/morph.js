// One method's panel in the booth: its picture at the clock's t, over a strip of the whole way.
import { clamp, make } from "./dom.js";

const [LARGE, THUMBNAILS] = [512, 5];

export class Morph {
  sheet = null;

  constructor({ name, label, summary, facts }, onScrub) {
    this.name = name;
    this.large = make("canvas", { className: "large", width: LARGE, height: LARGE, role: "img", ariaLabel: label });
    this.thumbnails = make("canvas", { width: 128 * THUMBNAILS, height: 128 });
    this.facts = make("p", { className: "facts" }, facts);
    const strip = make("div", { className: "strip", title: "From t = 0 to 1. Drag to scrub." }, this.thumbnails);
    strip.onpointerdown = strip.onpointermove = (event) => {
      if (event.type === "pointerdown") strip.setPointerCapture(event.pointerId);
      if (event.buttons) onScrub(clamp(((THUMBNAILS * event.offsetX) / strip.clientWidth - 0.5) / (THUMBNAILS - 1), 0, 1));
    };
    const header = make("header", {}, make("b", {}, label), make("span", { className: "summary" }, summary));
    const pictures = make("div", { className: "pictures" }, this.large, strip);
    this.wait = make("p", { className: "wait" });
    pictures.append(this.wait);
    this.element = make("section", { className: "panel result" }, header, pictures, this.facts);
  }

  set busy(busy) {
    this.element.ariaBusy = String(busy);
  }

  /** `sheet` has the frames in a row, in the order in which they were solved. */
  show(sheet, reverse) {
    Object.assign(this, { sheet, reverse, paintedAt: null, busy: false });
    this.wait.remove();
    for (let k = 0; k < THUMBNAILS; k++) this.draw(this.thumbnails, k / (THUMBNAILS - 1), k);
  }

  paint(t) {
    if (!this.sheet || t === this.paintedAt) return;
    this.draw(this.large, (this.paintedAt = t), 0);
  }

  /** Between two frames the flow is nearly straight, so fading from one to the next is true to it. */
  draw(canvas, t, place) {
    const [side, size] = [this.sheet.height, canvas.height];
    const at = (this.reverse ? 1 - t : t) * (this.sheet.width / side - 1);
    const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    for (const [frame, alpha] of [[Math.floor(at), 1], [Math.ceil(at), at % 1]]) {
      pen.globalAlpha = alpha;
      pen.drawImage(this.sheet, frame * side, 0, side, side, place * size, 0, size, size);
    }
    pen.globalAlpha = 1;
  }
}
