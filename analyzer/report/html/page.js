// What the parts of the page share: the data, the selection, and a few tools. All that the page shows comes ready
// worded from data.c, and reaches it only as text. html.c joins the modules into one, so their names must all differ.

/**
 * @typedef {[text: string, key: string | number | null]} Cell
 * @typedef {{title: string | null, paragraphs: string[], columns: [string, boolean][], rows: string[][]}} Section
 * @typedef {{path: string, lines: string[]}} SourceFile
 * @typedef {object} Entry A function, a variant, a loop or a row of the profile.
 * @property {number} id What the charts know it by.
 * @property {number | null} mark The id of the entry whose points stand for it.
 * @property {number} depth 0 for all but a loop.
 * @property {string} label
 * @property {string} brief
 * @property {string | null} bound
 * @property {number | null} file
 * @property {number} line
 * @property {number} endLine
 * @property {boolean} inlined It is reached through a call.
 * @property {boolean} inProfile It is a source nest of a program, over all its calls.
 * @property {string} conditions
 * @property {Cell[]} cells
 * @property {Section[]} sections
 */

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {{headings: string[], profileHeadings: string[], entries: Entry[], files: SourceFile[], first: number}} */
export const data = JSON.parse(find("#data").textContent ?? "");
export const entryById = new Map(data.entries.map((entry) => [entry.id, entry]));

export const isProgram = data.profileHeadings.length > 0;

export const selection = {
  /** @type {Entry | undefined} */
  entry: undefined,
  /** @type {{show: (entry: Entry) => void}[]} */
  panes: [],
};

/** @param {Entry | undefined} entry */
export function select(entry) {
  if (!entry) return;
  selection.entry = entry;
  for (const pane of selection.panes) pane.show(entry);
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function makeButton(text, action) {
  const button = make("button", "", text);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/**
 * @param {Element} parent
 * @param {string} selector
 */
export function shapesIn(parent, selector) {
  return /** @type {SVGGraphicsElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {Element} shape
 * @param {boolean} shown
 */
export function display(shape, shown) {
  if (shown) shape.removeAttribute("display");
  else shape.setAttribute("display", "none");
}

/**
 * Scrolls only the element's own pane, and only if the element is out of view there.
 * @param {HTMLElement} element
 */
export function reveal(element) {
  const pane = /** @type {HTMLElement} */ (element.closest(".scroller"));
  const top = element.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  const margin = 30;
  if (top < margin || top > pane.clientHeight - margin) pane.scrollTop += top - pane.clientHeight / 3;
}

/**
 * The item that a key leads to, or undefined if it is no key for moving.
 * @template T
 * @param {KeyboardEvent} event
 * @param {T[]} items
 * @param {number} index
 */
export function step(event, items, index) {
  /** @type {Record<string, number | undefined>} */
  const moves = {
    ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10,
    Home: -Infinity, End: Infinity, Enter: 0, " ": 0,
  };
  const move = moves[event.key];
  if (move === undefined || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  return items[Math.max(0, Math.min(items.length - 1, index + move))];
}
