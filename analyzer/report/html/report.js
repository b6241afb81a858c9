// Links the charts, the table, the source and the working, and keeps their state in the page's address.
import { Chart } from "./chart.js";
import { makeParagraph, showDetails } from "./details.js";
import { data, entryById, find, isProgram, select, selection } from "./page.js";
import { Roofline } from "./roofline.js";
import { Source } from "./source.js";
import { LoopTable } from "./table.js";

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  find("#theme").setAttribute("aria-pressed", String(dark));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
find("#theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
for (const remark of find("#remarks").children) {
  remark.replaceChildren(...makeParagraph(remark.textContent ?? "").childNodes);
}
if (isProgram) find("main").prepend(find("#loops"), find("#details"));

const roofline = new Roofline(/** @type {SVGSVGElement} */ (document.querySelector(".roofline > svg")));
const others = /** @type {NodeListOf<SVGSVGElement>} */ (document.querySelectorAll("figure:not(.roofline) > svg"));
const table = new LoopTable((entries) => roofline.filter(entries));
selection.panes = [roofline, ...[...others].map((svg) => new Chart(svg)), table, new Source(), { show: showDetails }];

const allLevels = /** @type {HTMLInputElement} */ (find("#all-levels"));
const showLevels = () => document.body.classList.toggle("main-only", !allLevels.checked);
allLevels.checked = !isProgram;
allLevels.addEventListener("change", showLevels);
showLevels();

/** The state names an entry by its label, so that a link outlasts the page being made again. */
function currentState() {
  const state = new URLSearchParams();
  const entry = selection.entry;
  if (entry) state.set("at", entry.label);
  const repeat = data.entries.filter(({ label }) => label === entry?.label).findIndex((other) => other === entry);
  if (repeat > 0) state.set("repeat", String(repeat));
  table.save(state);
  roofline.save(state);
  return state;
}

let saved = new URLSearchParams();

function restoreState() {
  const state = new URLSearchParams(location.hash.slice(1));
  const namesakes = data.entries.filter(({ label }) => label === state.get("at"));
  table.restore(state);
  select(namesakes[Number(state.get("repeat"))] ?? namesakes[0] ?? entryById.get(data.first));
  roofline.restore(state);
  saved = currentState();
}

/**
 * A click that selects is a step for Back. Keys add none, or a walk down the table would bury the way back.
 * @param {Event} event
 */
function saveState(event) {
  const state = currentState();
  if (String(state) === String(saved)) return;
  const isStep = event.type === "click" && ["at", "repeat"].some((key) => state.get(key) !== saved.get(key));
  history[isStep ? "pushState" : "replaceState"](null, "", `#${state}`);
  saved = state;
}

restoreState();
addEventListener("popstate", restoreState);
for (const type of ["click", "keyup", "input", "change"]) addEventListener(type, saveState);
