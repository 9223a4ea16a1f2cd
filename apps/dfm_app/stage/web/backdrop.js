// The still Plotly figure under the canvases: axes, grid and the 3D box.
// Restyling Plotly traces manages only a few frames a second without a GPU, so nothing that moves is here.
import { make } from "./dom.js";

const CONFIG = { plotGlPixelRatio: devicePixelRatio, displayModeBar: false, showSendToCloud: false };
let loading;

function loadPlotly(src) {
  loading ??= new Promise((onload) => document.head.append(make("script", { src, onload })));
  return loading;
}

function planFigure(lens, theme) {
  const [[left, top], [right, bottom]] = [lens.locate(0, 0), lens.locate(lens.width, lens.height)];
  const axis = { gridcolor: theme.grid, zerolinecolor: theme.line, ticklabelposition: "inside", nticks: 7 };
  return {
    data: [],
    layout: { xaxis: { ...axis, range: [left, right] }, yaxis: { ...axis, range: [bottom, top] } },
  };
}

const xyz = ([x, y, z]) => ({ x, y, z });

function orbitFigure(lens, theme) {
  const sizes = lens.box.map(([low, high]) => high - low);
  const scene = {
    aspectmode: "manual",
    aspectratio: xyz(sizes.map((size) => size / sizes[0])),
    camera: { eye: xyz(lens.eye), center: xyz(lens.aim), up: xyz([0, 0, 1]) },
  };
  [..."xyz"].forEach((name, k) => {
    scene[`${name}axis`] = {
      range: lens.box[k],
      title: { text: name },
      nticks: 5,
      gridcolor: theme.line,
      zerolinecolor: theme.line,
      showbackground: name === "z",
      backgroundcolor: theme.wash,
    };
  });
  // Plotly draws no box without a trace.
  const unseen = { type: "scatter3d", ...xyz(lens.box.map(([low]) => [low])), mode: "lines", hoverinfo: "skip" };
  return { data: [unseen], layout: { scene } };
}

export class Backdrop {
  constructor(element, plotlyUrl) {
    this.element = element;
    this.plotlyUrl = plotlyUrl;
  }

  /** Follow the lens. While Plotly is busy, only the newest wish is kept. */
  async show(lens, theme) {
    const busy = this.wanted;
    this.wanted = { lens, theme };
    if (busy) return;
    await loadPlotly(this.plotlyUrl);
    try {
      for (let drawn; drawn !== this.wanted; ) {
        drawn = this.wanted;
        await this.#draw(drawn);
      }
    } finally {
      this.wanted = null;
    }
  }

  #draw({ lens, theme }) {
    const { data, layout } = (lens.eye ? orbitFigure : planFigure)(lens, theme);
    const common = {
      width: lens.width,
      height: lens.height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: theme.paper,
      plot_bgcolor: theme.paper,
      font: { family: "system-ui, sans-serif", size: 10 * theme.large, color: theme.soft },
      showlegend: false,
    };
    return window.Plotly.react(this.element, data, { ...common, ...layout }, CONFIG);
  }
}
