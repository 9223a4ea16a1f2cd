// The fourth panel, on show with the map layer: the first panel's particles, where the true map puts them.
import { Plot } from "./plot.js";

export class TruthPanel {
  constructor(element, stage) {
    Object.assign(this, { element, stage, plot: new Plot(element.querySelector(".plot"), stage) });
  }

  paint(faded) {
    if (this.element.hidden === this.stage.showsMap) this.element.hidden = !this.stage.showsMap;
    if (this.element.hidden) return;
    const source = this.stage.panels.map((panel) => panel.shown?.picture).find((picture) => picture?.map);
    if (source !== this.source) {
      this.source = source;
      const { truth, trueGrid } = source?.map ?? {};
      const map = { ...source?.map, grid: trueGrid };
      this.plot.show(source ? { flow: truth, interpolant: truth, starts: source.interpolant, map } : null);
    }
    this.plot.paint(1, { faded, sigma: 0 });
  }
}
