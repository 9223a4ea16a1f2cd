// An exported file: the stage, with recorded results in place of a server.
import { bytesOf } from "./dom.js";
import { Presenter } from "./presenter.js";
import { Stage } from "./stage.js";

const { setup, drawing, view, survey, panels, land, plotly } = JSON.parse(document.getElementById("recording").text);
// Plotly is packed, since it would be nine tenths of the file.
const packed = new Blob([bytesOf(plotly)]);
const script = plotly && (await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob());
const plotlyUrl = script && URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

const host = document.querySelector(".stage-host");
const stage = (host.stage = new Stage(host, { ...setup, drawing, plotlyUrl, fetchTerrain: () => land }));
stage.onDrawing();
stage.showResults({ revision: 1, panels, survey });
stage.look = view;
for (const panel of stage.panels) panel.select.disabled = true;
new Presenter(document.querySelector(".room"), () => stage.player);
