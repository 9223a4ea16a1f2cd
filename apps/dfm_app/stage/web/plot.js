// One panel's picture: a Plotly backdrop, a canvas for what stands still, and one for what moves.
import { Backdrop } from "./backdrop.js";
import { GHOST } from "./markers.js";
import { markersByStart, paintErrors, paintGrid } from "./paint-map.js";
import { paintField, paintGhost, paintParticles, paintPaths, paintSigma, paintTrails } from "./paint-motion.js";
import { paintTrace, paintVelocities, particlesAt } from "./paint-probe.js";
import { paintScene } from "./paint-scene.js";
import { Tracks, between } from "./picture.js";

const GLIDE_MS = 160;
const ON_GROUND = { ink: "#1e293b", paper: "#fff" }; // The ground is light in either theme.
const KINDS = { flow: ["flow"], interpolant: ["interpolant"], both: ["interpolant", "flow"] };

function freshPen(canvas, { width, height }) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

export class Plot {
  picture = null;
  /** The paths on show, lowest first, as {kind, paths, tracks}. */
  layers = [];
  glide = null;

  constructor(element, stage) {
    this.element = element;
    this.stage = stage;
    if (!stage.setup.onTerrain) this.backdrop = new Backdrop(element.querySelector(".backdrop"), stage.setup.plotlyUrl);
    [this.still, this.moving] = element.querySelectorAll("canvas");
    new ResizeObserver(() => this.refocus()).observe(element);
  }

  /** The camera, the size or the theme has changed. */
  refocus() {
    const { clientWidth: width, clientHeight: height } = this.element;
    this.lens = width >= 10 && height >= 10 ? this.stage.camera.lens(width, height) : null;
    this.unfocused = this.outdated = true;
  }

  show(picture) {
    if (picture === this.picture) return;
    this.glide = { from: this.layers, start: performance.now() };
    this.picture = picture;
  }

  /** The point of the scene under a pixel. In 3D it is as far away as the nearest training path at time t. */
  pointAt(x, y, t) {
    const { lens, stage } = this;
    const away = ({ point }) => Math.hypot(...[x, y].map((value, k) => value - lens.project(...point)[k]));
    const known = stage.drawing.doc.dim === 3 && this.picture ? particlesAt(this.picture.interpolant, t) : [];
    const far = known.map(away);
    const like = known[far.indexOf(Math.min(...far))]?.point ?? stage.camera.middle.slice(0, stage.drawing.doc.dim);
    return stage.camera.tidy(lens.lift(x, y, like));
  }

  /** Paint whatever has changed. `faded` marks a result that no longer matches the drawing. */
  paint(t, { faded, sigma, spot, trace, ghost }) {
    if (!this.lens) return;
    const { drawing, options, markers, setup, landPainter } = this.stage;
    const theme = landPainter && !options.points ? { ...this.stage.theme, ...ON_GROUND } : this.stage.theme;
    const alpha = faded ? 0.35 : 1;
    const strength = (layer) => alpha * (layer === this.layers.at(-1) ? 1 : 0.5);
    // Loading Plotly would hold the first picture up by a second, so it waits for that.
    if (this.unfocused && this.stage.answered) this.backdrop?.show(this.lens, theme);
    if (this.outdated || this.glide) {
      this.#arrange(options.show);
      this.#arrangeMap(this.stage.showsMap && this.picture?.map);
      const pen = freshPen(this.still, this.lens);
      landPainter?.paint(pen, this.lens, options.points);
      const haunting = ghost?.[options.show === "interpolant" ? "interpolant" : "flow"];
      this.ghost = haunting && new Tracks(haunting, this.lens);
      if (this.ghost) paintGhost(pen, this.ghost, GHOST);
      for (const layer of options.paths || (options.trails && !this.map) ? this.layers : []) {
        paintPaths(pen, layer.tracks, setup, options.paths, strength(layer));
      }
      paintScene(pen, drawing, this.stage.generated, this.lens, setup, theme, !this.map);
    } else if (t === this.paintedAt && spot === this.spot && trace === this.trace) {
      return;
    }
    this.unfocused = this.outdated = false;
    Object.assign(this, { paintedAt: t, spot, trace });

    const pen = freshPen(this.moving, this.lens);
    const { map, layers } = this;
    const top = layers.at(-1);
    if (this.ghost) paintParticles(pen, this.ghost, t, markers.ghost, 0.7);
    for (const layer of layers) {
      if (options.trails && layer === top && !map) paintTrails(pen, layer.tracks, t, setup.style.colours, alpha);
      if (layer !== top) paintParticles(pen, layer.tracks, t, markers.under, 0.8 * strength(layer));
      else paintParticles(pen, layer.tracks, t, markers.top, (map ? 1 : 0.8) * alpha, map?.markers);
    }
    if (map?.grid && top.kind === "flow") {
      paintGrid(pen, map.grid, this.picture.map.edges, t, theme.ink, alpha);
      paintErrors(pen, top.tracks, map.truth, t, this.stage.theme.poor, alpha);
    }
    if (options.field && this.picture?.field) paintField(pen, this.picture.field, t, this.lens, theme.ink);
    if (sigma > 0 && top && !map) paintSigma(pen, top.tracks, this.picture.riders, t, sigma, theme);
    if (trace) paintTrace(pen, new Tracks(trace, this.lens), t, theme);
    if (spot && this.picture) {
      paintVelocities(pen, this.picture.interpolant, spot, t, this.lens, setup.style.colours, theme, spot === options.spot);
    }
  }

  #arrangeMap(map) {
    const tracks = (paths) => paths && new Tracks(paths, this.lens);
    const { setup, theme } = this.stage;
    const markers = map && markersByStart(this.picture.starts ?? this.picture.interpolant, setup.style, theme.large);
    this.map = map && { grid: tracks(map.grid), truth: tracks(map.truth), markers };
  }

  #arrange(show) {
    const share = this.glide ? (performance.now() - this.glide.start) / GLIDE_MS : 1;
    const kinds = !this.picture ? [] : this.picture.flow ? KINDS[show] : KINDS.interpolant;
    this.layers = kinds.map((kind) => {
      const from = this.glide?.from.find((layer) => layer.kind === kind) ?? this.glide?.from[0];
      const paths = between(from?.paths, this.picture[kind], share);
      const kept = this.layers.find((layer) => layer.paths === paths && layer.lens === this.lens);
      return kept ?? { kind, paths, lens: this.lens, tracks: new Tracks(paths, this.lens, this.stage.land) };
    });
    if (share >= 1) this.glide = null;
  }
}
