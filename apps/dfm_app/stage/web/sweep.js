// The σ1 × σ2 heat map. Its cells are DFM runs, and pressing one sets the sliders to it.
import { Aid } from "./aids.js";
import { make, plain, saveEncoded } from "./dom.js";
import { colourAt } from "./picture.js";

const short = (value) => String(Number(value.toPrecision(value < 1 ? 2 : 3)));
// Rounded down, as under the panels, so that 100 means every particle.
const percent = (share) => String(Math.floor(1000 * share + 1e-9) / 10);

export class Sweep extends Aid {
  answer = null;

  constructor(name, stage) {
    super(name, stage);
    this.part("select").onchange = () => this.#render();
    this.part(".csv").onclick = () => saveEncoded(this.answer);
  }

  update() {
    const { options, answered, revision, current, origin } = this.stage;
    this.element.hidden = !options.sweep;
    if (origin !== this.origin) this.answer = null;
    this.origin = origin;
    // Between a request and its answer the sweep goes on, since a change of σ does not concern it.
    if (!options.sweep || answered === revision) this.want(options.sweep && current && revision);
    if (options.sweep) this.#render();
  }

  show(answer) {
    this.answer = plain(answer);
    this.#render();
  }

  #pick({ sigma_space: space, sigma_time: time }) {
    const { panels } = this.stage;
    if (!panels.some(({ method }) => method === "dfm")) panels[0].method = "dfm";
    this.picked = [space, time];
    this.stage.ask("pick");
  }

  #render() {
    const { spaces = [], times = [], cells = [], place, status } = this.answer ?? {};
    const measure = this.part("select").value;
    const known = cells.map((cell) => cell[measure]).filter((value) => value !== null);
    const ended = cells.filter((cell) => cell[measure] !== null || cell.problem).length;
    const [low, high] = measure === "arrived" ? [0, 1] : [Math.min(...known), Math.max(...known)];
    if (String([spaces, times]) !== this.axes) this.#build(spaces, times);
    const [space, time] = this.stage.about.settings ?? [];
    cells.forEach((cell, i) => {
      const [value, button] = [cell[measure], this.buttons[i]];
      const share = (value - low) / (high - low || 1);
      const text = cell.problem ? "×" : value === null ? "" : (measure === "arrived" ? percent : short)(value);
      const title = `σ1 ${cell.sigma_space}, σ2 ${cell.sigma_time}: ${cell.problem ?? (text || "not done yet")}`;
      const ariaPressed = cell.sigma_space === space && cell.sigma_time === time;
      Object.assign(button, { textContent: text, title, ariaLabel: title, ariaPressed, onclick: () => this.#pick(cell) });
      button.style.background = value === null ? "" : `rgb(${colourAt(this.stage.setup.style.timeColours, share)})`;
      button.style.color = value === null ? "" : share < 0.55 ? "#fff" : "#111";
    });
    const finished = cells.length > 0 && ended === cells.length;
    const count = cells.length ? `${ended} of ${cells.length} runs` : "Starting…";
    const doing = !this.wish ? "Stopped" : place ? `Number ${place} in the queue` : count;
    this.part(".status").textContent = status ?? (finished ? "Press a cell to see its run." : doing);
    this.part(".progress i").style.width = finished ? 0 : `${(100 * ended) / cells.length || 0}%`;
    this.part(".csv").disabled = !finished;
  }

  /** σ1 grows to the right, and σ2 upwards. */
  #build(spaces, times) {
    this.axes = String([spaces, times]);
    this.buttons = times.flatMap(() => spaces.map(() => make("button")));
    const label = (text) => make("span", {}, text);
    const rows = times.map((time, r) => [label(time), ...this.buttons.slice(r * spaces.length, (r + 1) * spaces.length)]);
    const across = [label(""), ...spaces.map(label), make("b", { className: "across" }, "σ1 · space →")];
    const parts = [make("b", { className: "up" }, "↑ σ2 · time"), ...rows.toReversed().flat(), ...across];
    this.part(".cells").replaceChildren(...(spaces.length ? parts : []));
    this.part(".cells").style.setProperty("--columns", spaces.length);
  }
}
