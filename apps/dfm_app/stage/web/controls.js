// The buttons around the panels, the caption, and the keyboard.
import { make } from "./dom.js";
import { markerImage } from "./markers.js";
import { frameOf, reframed } from "./shapes.js";

function terrainHint({ tool }, land) {
  if (tool === "pair") return "Drag from a new swarm's start to its goal.";
  if (tool === "blob") return "Click where its goal is.";
  if (tool === "zone") return "Paint where no swarm may go. Only DFM is told.";
  return `${land?.notes ?? ""} Drag a start or a goal to move it.`;
}

function hint({ tool, side, condition, view }, { conditions, description, dim }, generates) {
  const whose = conditions[condition] ? `“${conditions[condition].name}”` : "a new condition";
  if (tool === "pair" && generates) return "Click to add a condition. The true map makes its target.";
  if (tool === "pair") return "Drag from where a blob starts to where it should end. Each drag adds a condition.";
  if (tool === "blob") return `Click to add a blob to the ${side} of ${whose}, or drag to size it.`;
  if (tool === "brush") return `Paint the ${side} of ${whose}.`;
  if (description) return description;
  if (dim === 3 && view === "orbit") return "Drag to orbit. Choose Plan to move the shapes.";
  return "Drag a shape to move it. Its round handles stretch it, and the square one resizes it.";
}

export class Controls {
  constructor(root, stage) {
    this.root = root;
    this.stage = stage;
    const { drawing } = stage;
    for (const part of root.querySelectorAll(`[data-only=${stage.setup.onTerrain ? "blobs" : "terrain"}]`)) part.remove();
    const actions = {
      new2: () => stage.startBlank(2),
      new3: () => stage.startBlank(3),
      remove: () => drawing.remove(),
      undo: () => drawing.undo(),
      redo: () => drawing.redo(),
      fit: () => stage.fit(),
      bilevel: () => stage.showBilevel(),
    };
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      const { do: action, toggle } = button?.dataset ?? {};
      const choice = button?.parentElement.dataset.choice;
      if (action) actions[action]();
      else if (toggle) stage.choose({ [toggle]: !stage.options[toggle] });
      else if (choice === "condition") this.#chooseCondition(Number(button.value));
      else if (choice) stage.choose({ [choice]: button.value });
    });
    this.part(".train").onclick = () => (stage.busy ? stage.stop() : stage.request());
    document.addEventListener("keydown", (event) => this.#key(event));

    this.height = this.part(".height input");
    this.height.oninput = () => this.#lift(Number(Number(this.height.value).toPrecision(12)));
    this.height.onchange = () => drawing.commit();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  #chooseCondition(condition) {
    const { drawing, options } = this.stage;
    const fresh = { side: "source", tool: options.tool === "brush" ? "brush" : "blob" };
    drawing.select(null);
    this.stage.choose(condition < drawing.doc.conditions.length ? { condition } : { condition, ...fresh });
  }

  #lift(height) {
    const { drawing } = this.stage;
    const shape = drawing.selectedShape;
    if (shape) drawing.replace(reframed(shape, { centre: frameOf(shape).centre.with(2, height) }));
    else this.stage.choose({ height });
  }

  #key(event) {
    const { drawing, editor } = this.stage;
    const typing = event.target.matches("input:not([type=range]), textarea, select, dialog *");
    if (typing || !editor || !this.root.offsetParent) return;
    const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key.toLowerCase();
    if (key === "Ctrl+z") drawing[event.shiftKey ? "redo" : "undo"]();
    else if (key === "Ctrl+y") drawing.redo();
    else if (key === "delete" || key === "backspace") drawing.remove();
    else if (key === "escape") return this.stage.choose({ probe: null, spot: null });
    else return;
    event.preventDefault();
  }

  render() {
    const { drawing, options, camera, notice, news, busy, panels, land, setup } = this.stage;
    this.#renderChips();
    for (const button of this.root.querySelectorAll("[data-choice] > button, [data-toggle]")) {
      const { choice } = button.parentElement.dataset;
      button.ariaPressed = choice ? String(options[choice]) === button.value : options[button.dataset.toggle];
    }
    this.part("[data-do=remove]").disabled = !drawing.selected;
    this.part("[data-do=undo]").disabled = !drawing.past.length;
    this.part("[data-do=redo]").disabled = !drawing.future.length;
    this.part("[data-choice=side]").hidden = setup.onTerrain || drawing.generates || ["move", "pair"].includes(options.tool);
    this.part("[data-choice=view]").hidden = drawing.doc.dim !== 3;
    this.part(".height").hidden = drawing.shapeDim !== 3 || (options.tool === "move" && !drawing.selected);
    this.part(".train").textContent = busy ? "Stop" : "Train";
    this.part(".train").disabled = panels.every((panel) => panel.state === "done");

    this.#renderRemarks();
    if (!setup.onTerrain) this.part(".tip").hidden = options.tool !== "move" || drawing.doc.conditions.length > 4;
    if (land) this.part(".exaggeration").textContent = `Heights ×${land.exaggeration}`;

    const step = 10 ** Math.floor(Math.log10(camera.half[2] / 20));
    const [min, max] = [-1, 1].map((sign) => step * Math.round((camera.middle[2] + sign * camera.half[2]) / step));
    Object.assign(this.height, { min, max, step, value: options.height });
    this.part(".height output").textContent = Number((step * Math.round(options.height / step)).toPrecision(10));

    const caption = this.part(".caption");
    caption.classList.toggle("problem", Boolean(notice));
    caption.firstChild.textContent = notice || news ? "" : drawing.doc.name;
    const editable = setup.onTerrain ? terrainHint(options, land) : hint(options, drawing.doc, drawing.generates);
    const advice = this.stage.editor ? editable : (land?.notes ?? drawing.doc.description);
    const unfinished = drawing.doc.conditions[options.condition]?.[options.side]?.length === 0;
    const helps = !notice || (unfinished && (options.tool === "blob" || options.tool === "brush"));
    caption.lastChild.textContent = [notice, helps && (news || advice)].filter(Boolean).join(" ");
  }

  #renderRemarks() {
    const { survey, panels, showsMap, drawing } = this.stage;
    const shown = panels.map((panel) => panel.method);
    const offered = survey?.overlap && shown.includes("dfm") && !shown.includes("dfm-bilevel");
    const said = [shown.includes("dfm") && survey?.overlap, showsMap && survey?.mirror].filter(Boolean);
    this.part(".remarks").hidden = !said.length;
    this.part(".remarks span").textContent = said.join(" ");
    this.part(".remarks button").hidden = !offered;
    this.part("[data-toggle=trails]").disabled = showsMap;
    const layer = this.part("[data-toggle=map]");
    if (layer) Object.assign(layer, { disabled: !drawing.doc.true_map, ariaPressed: showsMap });
  }

  #renderChips() {
    const { drawing, setup } = this.stage;
    const names = drawing.doc.conditions.map(({ name }) => name);
    if (JSON.stringify(names) === this.names) return;
    this.names = JSON.stringify(names);
    const chips = names.map((name, q) =>
      make("button", { value: q, title: name }, markerImage(setup.style, q, 14), make("span", {}, name)),
    );
    const more = make("button", { value: names.length, title: "Draw a new condition", ariaLabel: "New condition" }, "+");
    this.part(".chips").replaceChildren(...chips, ...(names.length < setup.maxConditions && !setup.onTerrain ? [more] : []));
  }
}
