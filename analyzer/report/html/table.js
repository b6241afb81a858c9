// The table: a program's profile, or the tree of functions and loops.
import { data, entryById, find, isProgram, make, makeButton, reveal, select, selection, step } from "./page.js";
/** @import { Entry } from "./page.js" */

/** Puts 16 before 128. */
const names = new Intl.Collator("en", { numeric: true });

/** Sorting goes round three states: one way, the other way, and back to the first order. */
export class LoopTable {
  /** @param {(entries: Entry[] | undefined) => void} onFilter Is told what passes the filter, if there is one. */
  constructor(onFilter) {
    this.onFilter = onFilter;
    this.body = find("#loops tbody");
    this.filter = /** @type {HTMLInputElement} */ (find("#filter"));
    /** It adds the loops of a comparison's variants, and turns a program's profile into the tree. */
    this.more = /** @type {HTMLInputElement} */ (find(isProgram ? "#every-loop input" : "#with-loops input"));
    this.isComparison = document.body.classList.contains("comparison");
    /** @type {Map<Entry, HTMLElement>} */
    this.rows = new Map();
    this.sort = { column: -1, direction: 0 };
    /** @type {Entry[]} */
    this.visible = [];
    /** @type {string[]} */
    this.headings = [];
    this.filter.addEventListener("input", () => this.arrange());
    this.more.addEventListener("change", () => {
      if (isProgram) this.sort = { column: -1, direction: 0 };
      this.arrange();
    });
    this.body.addEventListener("keydown", (event) => {
      const entry = step(event, this.visible, this.visible.indexOf(this.standIn(selection.entry) ?? data.entries[0]));
      if (!entry) return;
      select(entry);
      this.rows.get(entry)?.focus({ preventScroll: true });
      find("#loops").scrollIntoView({ block: "nearest" });
    });
  }

  showsProfile() {
    return isProgram && !this.more.checked;
  }

  /**
   * The entry whose row stands for `entry`: in the profile a loop's nest, and in the tree a nest's first loop.
   * @param {Entry | undefined} entry
   */
  standIn(entry) {
    if (!entry || entry.inProfile === this.showsProfile()) return entry;
    if (!entry.inProfile) return entryById.get(entry.mark ?? -1);
    return data.entries.find((other) => !other.inProfile && other.file === entry.file && other.line === entry.line);
  }

  /** @param {Entry} entry */
  rowOf(entry) {
    const made = this.rows.get(entry);
    if (made) return made;
    const cells = entry.cells.map(([text, key], column) => {
      const tone = ["Verdict", "Held by"].includes(this.headings[column]) ? entry.bound : null;
      const cell = make("td", typeof key === "string" ? (tone ?? "") : "number", text);
      if (typeof key === "string") cell.title = key;
      return cell;
    });
    const row = make("tr", entry.inProfile ? "profile" : entry.depth ? "" : "whole", ...cells);
    row.tabIndex = -1;
    row.addEventListener("click", () => select(entry));
    this.rows.set(entry, row);
    return row;
  }

  /**
   * @param {number} column
   * @param {boolean} numeric
   */
  makeHeader(column, numeric) {
    const button = makeButton(this.headings[column], () => {
      const first = numeric ? -1 : 1;
      if (this.sort.column !== column) this.sort = { column, direction: first };
      else if (this.sort.direction === first) this.sort.direction = -first;
      else this.sort = { column: -1, direction: 0 };
      this.arrange();
    });
    return make("th", numeric ? "number" : "", button);
  }

  /** @param {Entry | undefined} example */
  arrangeHeaders(example) {
    const headings = this.showsProfile() ? data.profileHeadings : data.headings;
    if (headings !== this.headings) {
      this.headings = headings;
      const headers = (example?.cells ?? []).map(([, key], column) => this.makeHeader(column, typeof key !== "string"));
      find("#loops thead").replaceChildren(make("tr", "", ...headers));
    }
    if (!(this.sort.column in headings)) this.sort = { column: -1, direction: 0 };
    document.querySelectorAll("#loops th").forEach((header, column) => {
      const order = this.sort.direction > 0 ? "ascending" : "descending";
      header.setAttribute("aria-sort", column === this.sort.column ? order : "none");
    });
  }

  /**
   * Cells with no value come last either way.
   * @param {Entry} a
   * @param {Entry} b
   */
  compare(a, b) {
    const { column, direction } = this.sort;
    const [first, second] = [a, b].map(({ cells }) => (cells[column][1] === "" ? null : cells[column][1]));
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    return direction * (typeof first === "string" ? names.compare(first, String(second)) : first - Number(second));
  }

  arrange() {
    const wanted = this.filter.value.trim().toLowerCase();
    const withLoops = this.more.checked || !this.isComparison;
    const ofView = data.entries.filter((entry) => entry.inProfile === this.showsProfile());
    const listed = ofView.filter((entry) => withLoops || !entry.depth);
    this.arrangeHeaders(listed[0]);
    const isTree = this.sort.column < 0 && !wanted;
    this.visible = listed.filter((entry) => {
      const texts = [entry.label, `line ${entry.line}`, entry.brief, ...entry.cells.map(([text]) => text)];
      return texts.join(" ").toLowerCase().includes(wanted);
    });
    if (this.sort.column >= 0) this.visible.sort((a, b) => this.compare(a, b));
    this.body.replaceChildren();
    for (const entry of this.visible) {
      const row = this.rowOf(entry);
      const name = /** @type {HTMLElement} */ (row.firstElementChild);
      name.textContent = isTree ? entry.cells[0][0] : entry.label;
      name.style.paddingLeft = isTree ? `${6 + 10 * entry.depth}px` : "";
      this.body.append(row);
    }
    find("#count").textContent = wanted ? `${this.visible.length} of ${listed.length}` : "";
    this.show(selection.entry);
    if (!isTree) find("#loops .scroller").scrollTop = 0;
    this.onFilter(wanted ? this.visible : undefined);
  }

  /**
   * One row is the table's stop for the Tab key: the selected one, unless the filter hides it.
   * @param {Entry | undefined} entry
   */
  show(entry) {
    for (const row of this.rows.values()) row.removeAttribute("aria-selected");
    for (const row of this.body.querySelectorAll("[tabindex='0']")) row.setAttribute("tabindex", "-1");
    const standIn = this.standIn(entry);
    const row = standIn && this.visible.includes(standIn) ? this.rowOf(standIn) : undefined;
    row?.setAttribute("aria-selected", "true");
    (row ?? this.body.firstElementChild)?.setAttribute("tabindex", "0");
    if (row) reveal(row);
  }

  /** @param {URLSearchParams} state */
  save(state) {
    if (this.filter.value) state.set("filter", this.filter.value);
    if (this.more.checked) state.set("loops", "all");
    if (this.sort.column >= 0) state.set(this.sort.direction > 0 ? "up" : "down", String(this.sort.column));
  }

  /** @param {URLSearchParams} state */
  restore(state) {
    this.filter.value = state.get("filter") ?? "";
    this.more.checked = state.has("loops");
    this.sort = { column: Number(state.get("up") ?? state.get("down") ?? -1), direction: state.has("up") ? 1 : -1 };
    this.arrange();
  }
}
