// The pane with the source.
import { data, find, make, reveal, select } from "./page.js";
/** @import { Entry } from "./page.js" */

const mostPrintedLines = 200;

/** One file at a time, with each loop's verdict at the end of its line. */
export class Source {
  constructor() {
    this.pane = find("#source .scroller");
    this.chooser = /** @type {HTMLSelectElement} */ (find("#file"));
    this.chooser.append(...data.files.map((file) => new Option(file.path)));
    this.chooser.addEventListener("change", () => this.open(this.chooser.selectedIndex));
    this.file = -1;
    /** @type {HTMLElement[]} */
    this.lines = [];
    /** @type {Map<number, Entry>} */
    this.shown = new Map();
    find("#source").hidden = !data.files.length;
  }

  /** @param {number} file */
  open(file) {
    if (file === this.file) return;
    this.file = this.chooser.selectedIndex = file;
    this.shown.clear();
    const fragment = document.createDocumentFragment();
    this.lines = data.files[file].lines.map((text, index) => {
      const line = fragment.appendChild(make("div", "line", text));
      line.dataset.line = String(index + 1);
      return line;
    });
    const here = data.entries.filter((entry) => entry.file === file && (entry.depth > 0 || entry.inProfile));
    for (const entry of [...here.filter((each) => each.inProfile || !each.inlined), ...here]) {
      if (!this.shown.has(entry.line)) this.annotate(entry);
    }
    this.pane.replaceChildren(fragment);
    this.pane.classList.toggle("long", this.lines.length > mostPrintedLines);
  }

  /**
   * A line can stand for many entries, through calls and variants. It shows the one that was last selected.
   * @param {Entry} entry
   */
  annotate(entry) {
    const line = this.lines[entry.line - 1];
    if (!line || this.shown.get(entry.line) === entry) return;
    this.shown.set(entry.line, entry);
    const button = make("button", entry.bound ?? "", entry.brief);
    button.tabIndex = -1;
    button.addEventListener("click", () => select(entry));
    line.querySelector("button")?.remove();
    line.append(button);
  }

  /** @param {Entry} entry */
  show(entry) {
    for (const line of this.pane.querySelectorAll(".chosen")) line.classList.remove("chosen");
    if (entry.file === null) return;
    this.open(entry.file);
    // All the function's loops, so that the lines around tell of the same call or variant.
    let start = data.entries.indexOf(entry);
    while (data.entries[start].depth > 0) start--;
    for (let at = start + 1; data.entries[at]?.depth > 0; at++) {
      if (data.entries[at].file === entry.file) this.annotate(data.entries[at]);
    }
    this.annotate(entry);
    for (const line of this.lines.slice(entry.line - 1, entry.endLine)) line.classList.add("chosen");
    if (this.lines[entry.line - 1]) reveal(this.lines[entry.line - 1]);
  }
}
