// The photo under its face guide. The browser turns it upright; this moves it, and cuts out the square.
import { clamp, make } from "./dom.js";

const LONGEST = 2048;
const LARGEST_CROP = 512;
const NUDGES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** A canvas with part of `image` on it, stretched to `width` × `height`. */
export function copyOf(image, width, height, part = []) {
  const canvas = make("canvas", { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  pen.drawImage(image, ...part, 0, 0, width, height);
  return canvas;
}

export class Cropper {
  image = null;
  video = null;
  guided = false;

  /** `onChange(moved)` is called once there is a new square to translate. */
  constructor(canvas, zoom, onChange) {
    Object.assign(this, { canvas, zoom, onChange });
    zoom.oninput = () => this.#moved(0, 0);
    canvas.onwheel = (event) => {
      event.preventDefault();
      zoom.value = Number(zoom.value) - event.deltaY / 500;
      this.#moved(0, 0);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.held = event;
    };
    canvas.onlostpointercapture = () => (this.held = null);
    canvas.onpointermove = (event) => {
      if (this.held?.pointerId !== event.pointerId) return;
      this.#moved(...["clientX", "clientY"].map((axis) => (this.held[axis] - event[axis]) / canvas.clientWidth));
      this.held = event;
    };
    canvas.onkeydown = (event) => {
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      this.#moved(...NUDGES[event.key].map((step) => step / 50));
    };
  }

  /** Rejects if the file is no picture that this browser reads; the last picture then stays. */
  async open(file) {
    const bitmap = await createImageBitmap(file);
    const scale = Math.min(1, LONGEST / Math.max(bitmap.width, bitmap.height));
    this.show(copyOf(bitmap, Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)), true);
    bitmap.close();
  }

  show(image, guided) {
    this.#closeCamera();
    this.#place(image, guided);
    this.onChange(false);
  }

  async openCamera() {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: { ideal: 1280 } } });
    this.#closeCamera();
    const video = (this.video = make("video", { srcObject: stream, muted: true, playsInline: true }));
    await video.play();
    this.#place(make("canvas", { width: video.videoWidth, height: video.videoHeight }), true);
    const follow = () => {
      if (this.video !== video) return;
      const pen = this.image.getContext("2d");
      pen.setTransform(-1, 0, 0, 1, this.image.width, 0); // As in a mirror.
      pen.drawImage(video, 0, 0);
      this.#paint();
      // The camera never stays on behind another tab of the page.
      if (this.canvas.offsetParent) requestAnimationFrame(follow);
      else this.takePhoto();
    };
    follow();
  }

  takePhoto() {
    this.#closeCamera();
    this.onChange(false);
  }

  /** The square, no larger than its own pixels allow. */
  cut(side = clamp(Math.round(this.#side), 8, LARGEST_CROP)) {
    const canvas = make("canvas", { width: side, height: side });
    this.#drawPhoto(canvas);
    return canvas;
  }

  get #side() {
    return Math.min(this.image.width, this.image.height) / 2 ** Number(this.zoom.value);
  }

  #place(image, guided) {
    Object.assign(this, { image, guided, centre: [image.width / 2, image.height / 2] });
    this.zoom.value = 0;
    this.#paint();
  }

  #closeCamera() {
    for (const track of this.video?.srcObject.getTracks() ?? []) track.stop();
    this.video = null;
  }

  #moved(...shares) {
    if (!this.image) return;
    const size = [this.image.width, this.image.height];
    this.centre = this.centre.map((at, k) => clamp(at + shares[k] * this.#side, 0, size[k]));
    this.guided = true;
    this.#paint();
    if (!this.video) this.onChange(true);
  }

  #drawPhoto(canvas) {
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
    const [scale, half] = [canvas.width / this.#side, canvas.width / 2];
    pen.fillRect(0, 0, canvas.width, canvas.height);
    const corner = this.centre.map((at) => half - at * scale);
    pen.drawImage(this.image, ...corner, this.image.width * scale, this.image.height * scale);
    return pen;
  }

  #paint() {
    const [pen, side] = [this.#drawPhoto(this.canvas), this.canvas.width];
    if (!this.guided) return;
    // Where the face and the eyes are in CelebA-HQ's alignment.
    const guide = new Path2D();
    guide.ellipse(0.5 * side, 0.54 * side, 0.26 * side, 0.37 * side, 0, 0, 2 * Math.PI);
    for (const x of [0.38, 0.62]) {
      guide.moveTo((x + 0.05) * side, 0.48 * side);
      guide.ellipse(x * side, 0.48 * side, 0.05 * side, 0.025 * side, 0, 0, 2 * Math.PI);
    }
    for (const [strokeStyle, lineWidth] of [["#0008", 6], ["#fff", 2.5]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).stroke(guide);
    }
  }
}
