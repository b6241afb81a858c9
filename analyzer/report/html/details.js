// The pane with the selected entry's remedy and working.
import { find, make } from "./page.js";
/** @import { Entry, Section } from "./page.js" */

/**
 * Backticks enclose code, as in the messages on a terminal.
 * @param {string} text
 */
export function makeParagraph(text) {
  return make("p", "", ...text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", "", part) : part)));
}

/** @param {Section} section */
function makeSection(section) {
  /** @type {(tag: string, texts: string[]) => HTMLElement} */
  const makeRow = (tag, texts) =>
    make("tr", "", ...texts.map((text, column) => make(tag, section.columns[column][1] ? "number" : "", text)));
  const parts = section.title ? [make("h3", "", section.title)] : [];
  if (section.rows.length) {
    const headings = makeRow("th", section.columns.map(([heading]) => heading));
    parts.push(make("table", "", headings, ...section.rows.map((row) => makeRow("td", row))));
  }
  return [...parts, ...section.paragraphs.map(makeParagraph)];
}

/** @param {Entry} entry */
export function showDetails(entry) {
  find("#details h2").textContent = entry.label;
  const conditions = make("p", "conditions", entry.conditions);
  find("#details .scroller").replaceChildren(conditions, ...entry.sections.flatMap(makeSection));
  find("#details .scroller").scrollTo(0, 0);
}
