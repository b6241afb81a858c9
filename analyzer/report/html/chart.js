// What every chart can do: select, show the selection, and be saved.
import { draw, entryById, make, makeButton, select, setAttributes, shapesIn, step } from "./page.js";
/** @import { Entry } from "./page.js" */

/** The points of one chart. It is one stop for the Tab key, and the arrow keys move within it. */
export class Chart {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    /** @type {Map<number, SVGGraphicsElement[]>} */
    this.groups = new Map();
    for (const group of shapesIn(svg, "[data-entry]")) {
      const id = Number(group.dataset.entry);
      this.groups.set(id, [...(this.groups.get(id) ?? []), group]);
    }
    /** Those that the keys reach. */
    this.ids = [...this.groups.keys()].sort((a, b) => a - b);
    this.current = this.ids[0];
    this.halo = draw("rect", { class: "halo" });
    for (const id of this.ids) {
      this.main(id)?.setAttribute("role", "button");
      this.main(id)?.setAttribute("tabindex", id === this.current ? "0" : "-1");
    }
    this.bar = make("div", "bar", makeButton("Save as SVG", () => this.download()));
    svg.after(this.bar);
    svg.parentElement?.addEventListener("keydown", (event) => {
      if (!svg.contains(/** @type {Node} */ (event.target))) return;
      const id = step(event, this.ids, this.ids.indexOf(this.current));
      if (id === undefined) return;
      select(entryById.get(id));
      this.main(id)?.focus({ preventScroll: true });
      this.halo.scrollIntoView({ block: "nearest" });
    });
    if (!svg.parentElement?.dataset.axes) svg.addEventListener("click", (event) => this.selectTarget(event));
  }

  /** @param {MouseEvent} event */
  selectTarget(event) {
    const group = /** @type {Element} */ (event.target).closest("[data-entry]");
    if (group instanceof SVGElement) select(entryById.get(Number(group.dataset.entry)));
  }

  /** @param {number} id */
  main(id) {
    return this.groups.get(id)?.at(-1);
  }

  /** @param {number | null} id */
  shape(id) {
    const shape = id === null ? null : this.main(id)?.querySelector(".symbol, .cell");
    return shape instanceof SVGGraphicsElement ? shape : undefined;
  }

  /** @param {number} id */
  setTabStop(id) {
    this.main(this.current)?.setAttribute("tabindex", "-1");
    this.current = id;
    this.main(id)?.setAttribute("tabindex", "0");
  }

  /** @param {Entry} entry */
  show(entry) {
    for (const group of shapesIn(this.svg, ".selected")) group.classList.remove("selected");
    this.halo.remove();
    const shape = this.shape(entry.mark);
    if (entry.mark === null || !shape) return;
    this.setTabStop(entry.mark);
    for (const group of this.groups.get(entry.mark) ?? []) group.classList.add("selected");
    const { x, y, width, height } = shape.getBBox();
    const gap = shape.classList.contains("cell") ? 0 : 3;
    const place = { x: x - gap, y: y - gap, width: width + 2 * gap, height: height + 2 * gap, rx: 5 * gap };
    const pinning = { transform: shape.getAttribute("transform") ?? "", "data-at": shape.dataset.at ?? "" };
    setAttributes(this.halo, { ...place, ...pinning });
    (shape.closest(".plot") ?? this.svg).append(this.halo);
  }

  /** The picture as it is now zoomed and thinned, in the light theme and with no selection. */
  download() {
    const copy = /** @type {SVGSVGElement} */ (this.svg.cloneNode(true));
    const copies = shapesIn(copy, "*");
    shapesIn(this.svg, "*").forEach((shape, index) => {
      const isHidden = shape.tagName === "g" && getComputedStyle(shape).display === "none";
      if (isHidden || shape === this.halo) copies[index].remove();
    });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
    link.download = `${this.svg.parentElement?.classList[1]}.svg`;
    link.click();
  }
}
