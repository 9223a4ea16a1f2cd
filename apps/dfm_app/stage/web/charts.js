// The small line charts under a panel: its losses, and on a terrain its profiles against time.
import { make } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** Lines of evenly spaced values, stretched to fill whatever size the style sheet gives them. */
function chart(lines, [low, high], colours = []) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 -5 100 110");
  svg.setAttribute("preserveAspectRatio", "none");
  lines.forEach((values, k) => {
    const points = values.map((v, i) => [(100 * i) / (values.length - 1 || 1), (100 * (high - v)) / (high - low || 1)]);
    const line = svg.appendChild(document.createElementNS(SVG, "polyline"));
    line.setAttribute("points", points.join(" "));
    if (colours[k]) line.style.stroke = colours[k];
  });
  return svg;
}

export function lossCurve(name, values) {
  const logs = values.map((value) => Math.log(Math.max(value, 1e-30)));
  const title = `Over training, on a log scale: ${name}, from ${values[0]} to ${values.at(-1)}`;
  // Noise alone must not fill the chart.
  const range = [Math.min(...logs), Math.max(...logs, Math.min(...logs) + 1.5)];
  const curve = make("span", { title, ariaLabel: title }, chart([logs], range), name);
  curve.dataset.name = name;
  return curve;
}

/** Draw every panel's profiles on one scale, so that they can be compared by eye. */
export function showProfiles(panels, colours) {
  const all = panels.map((panel) => panel.plot.picture?.profiles ?? []);
  panels.forEach((panel, p) => {
    const charts = all[p].map(({ name, unit, lines, coloured }, k) => {
      const values = all.flatMap((profiles) => profiles[k]?.lines.flat() ?? []);
      const range = [Math.min(0, ...values), Math.max(0, ...values)];
      const svg = chart([[0, 0], ...lines], range, ["var(--line)", ...(coloured ? colours : ["var(--ink)"])]);
      const [low, high] = range.map((end) => Number(end.toPrecision(2)).toLocaleString("en"));
      const scale = make("span", { className: "scale" }, make("span", {}, high), make("span", {}, low));
      const label = make("p", {}, unit ? `${name} (${unit})` : name);
      return make("div", {}, label, scale, make("div", { className: "lines" }, svg));
    });
    panel.part("profiles").replaceChildren(...charts);
  });
}
