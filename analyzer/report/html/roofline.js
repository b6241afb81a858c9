// The roofline, which can hold hundreds of points: it zooms, thins, and tells apart the points that overlap.
import { Chart } from "./chart.js";
import { display, draw, entryById, make, makeButton, select, selection, shapesIn } from "./page.js";
import { pinOf, Zoom } from "./zoom.js";
/** @import { Entry } from "./page.js" */

/** In the picture's units: how far outside a point a click still takes it, and the least distance that counts. */
const clickSlack = 3;
const pointerPrecision = 1.6;
const mostNames = 16;
/** An outline in the colour of the background keeps a name legible where it crosses a line. */
const nameStyle = {
  fill: "#1a1a1a", stroke: "#ffffff", "stroke-width": 3, "paint-order": "stroke", class: "fill-ink stroke-paper",
};

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

export class Roofline extends Chart {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    super(svg);
    const figure = /** @type {HTMLElement} */ (svg.parentElement);
    /** Heaviest first, as they are drawn last. */
    this.points = [...this.groups.keys()].reverse().map((id) => {
      const shape = /** @type {SVGGraphicsElement} */ (this.shape(id));
      return { id, at: pinOf(shape), radius: shape.getBBox().width / 2 };
    });
    this.shown = this.points;
    /** @type {Set<number | null> | undefined} The marks that pass the table's filter, if there is one. */
    this.wanted = undefined;
    this.zoom = new Zoom(svg, JSON.parse(figure.dataset.axes ?? ""), () => this.name());
    this.zoom.listen((event) => this.click(event));
    this.names = svg.appendChild(draw("g", { "pointer-events": "none" }));
    this.overlaps = this.bar.appendChild(make("div", "overlaps"));
    this.overlaps.hidden = true;

    this.most = document.createElement("select");
    this.most.ariaLabel = "Points to show";
    this.most.add(new Option("All points", ""));
    for (const count of [40, 20, 10, 5]) {
      if (count < this.points.length) this.most.add(new Option(`The ${count} costliest`, String(count)));
    }
    this.most.hidden = this.most.length < 2 || document.body.classList.contains("comparison");
    this.most.addEventListener("change", () => this.thin());
    /** @type {[text: string, keys: string, factor: number][]} */
    const zooms = [["Zoom in", "+=", 2], ["Zoom out", "-", 0.5], ["Whole", "0", 0]];
    this.bar.prepend(...zooms.map(([text, , factor]) => makeButton(text, () => this.enlarge(factor))), this.most);
    this.bar.append(make("span", "hint", "Ctrl+wheel zooms, dragging pans"));
    figure.addEventListener("keydown", (event) => {
      const zoom = zooms.find(([, keys]) => keys.includes(event.key));
      if (zoom && !event.ctrlKey && !event.metaKey && event.target !== this.most) this.enlarge(zoom[2]);
    });
    svg.addEventListener("pointermove", (event) => event.buttons || this.raise(event));
    document.addEventListener("keydown", (event) => (this.overlaps.hidden ||= event.key === "Escape"));
    document.addEventListener("pointerdown", (event) => {
      this.overlaps.hidden ||= !this.overlaps.contains(/** @type {Node} */ (event.target));
    });
  }

  selectedPoint() {
    return this.points.find(({ id }) => id === selection.entry?.mark);
  }

  /** @param {number} factor About the selected or else the heaviest point in view; 0 for the whole plot. */
  enlarge(factor) {
    const point = [this.selectedPoint(), ...this.shown].find((it) => it && this.zoom.holds(this.zoom.shown(it.at)));
    this.zoom.centre(Math.max(1, this.zoom.scale * factor), point?.at ?? this.zoom.middle());
  }

  /**
   * The points under the pointer. First is the one whose middle is nearest for its size, so that a large point does not
   * take the clicks of those that it covers; of equals, the heaviest.
   * @param {MouseEvent} event
   */
  pointsAt(event) {
    const pointer = this.zoom.pointer(event);
    const near = this.shown.flatMap(({ id, at, radius }) => {
      const spot = this.zoom.shown(at);
      const distance = Math.hypot(spot.x - pointer.x, spot.y - pointer.y);
      const reached = distance <= radius + clickSlack && this.zoom.holds(spot);
      return reached ? [{ id, rank: Math.max(distance, pointerPrecision) / radius }] : [];
    });
    return near.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
  }

  /**
   * Brings to the front what a click would take, which is then also what the tooltip tells of.
   * @param {MouseEvent} event
   */
  raise(event) {
    const group = this.main(this.pointsAt(event)[0]);
    if (!group || group.contains(/** @type {Node} */ (event.target))) return;
    const hadFocus = group === document.activeElement;
    group.parentNode?.append(group);
    if (hadFocus) group.focus({ preventScroll: true });
  }

  /**
   * No zoom parts the points of loops with the same figures, so all that are under the pointer are offered in a list.
   * @param {MouseEvent} event
   */
  click(event) {
    const choose = (/** @type {number} */ id) => {
      select(entryById.get(id));
      this.main(id)?.focus({ preventScroll: true });
    };
    const [first, ...others] = this.pointsAt(event);
    if (first === undefined) this.selectTarget(event);
    else choose(first);
    const choices = others.map((id) => makeButton(entryById.get(id)?.label ?? "", () => choose(id)));
    this.overlaps.replaceChildren("Also here:", ...choices);
    this.overlaps.hidden = !others.length;
  }

  /** @param {Entry[] | undefined} entries Those that pass the table's filter, if there is one. */
  filter(entries) {
    this.wanted = entries && new Set(entries.map((entry) => entry.mark));
    this.thin();
  }

  /** The selected point always stays. */
  thin() {
    const passing = this.points.filter(({ id }) => this.wanted?.has(id) ?? true);
    const kept = new Set([...passing.slice(0, Number(this.most.value) || Infinity), this.selectedPoint()]);
    this.shown = this.points.filter((point) => kept.has(point));
    for (const point of this.points) {
      for (const group of this.groups.get(point.id) ?? []) display(group, kept.has(point));
    }
    const ids = new Set(this.shown.map(({ id }) => id));
    for (const arrow of shapesIn(this.svg, "[data-leads-to]")) display(arrow, ids.has(Number(arrow.dataset.leadsTo)));
    this.ids = [...ids].sort((a, b) => a - b);
    if (!ids.has(this.current)) this.setTabStop(this.ids[0]);
    this.name();
  }

  /** The picture's own names are placed for all its points. With fewer in view, the heaviest that have room get one. */
  name() {
    const isWhole = this.zoom.scale === 1 && this.shown.length === this.points.length;
    for (const group of shapesIn(this.svg, ".names")) display(group, isWhole);
    this.overlaps.hidden = true;
    this.names.replaceChildren();
    if (isWhole) return;
    const placed = this.shown.map((point) => ({ ...point, ...this.zoom.shown(point.at) }));
    const inView = placed.filter((spot) => this.zoom.holds(spot));
    const taken = inView.map(({ x, y, radius }) => new DOMRect(x - radius, y - radius, 2 * radius, 2 * radius));
    const isFree = (/** @type {DOMRect} */ box) =>
      this.zoom.holds(box) &&
      this.zoom.holds({ x: box.right, y: box.bottom }) &&
      !taken.some((other) => meet(box, other));
    for (const { id, x, y, radius } of inView.slice(0, mostNames)) {
      const label = entryById.get(id)?.label ?? "";
      const text = this.names.appendChild(draw("text", nameStyle, label));
      const { width, height } = text.getBBox();
      const gap = radius + 4;
      const lefts = [x + gap, x - gap - width, x - width / 2];
      const tops = [y - height / 2, y - gap - height, y + gap];
      const box = tops.flatMap((top) => lefts.map((left) => new DOMRect(left, top, width, height))).find(isFree);
      if (!box) {
        text.remove();
        continue;
      }
      taken.push(box);
      text.setAttribute("transform", `translate(${box.left} ${box.top + 0.8 * height})`);
    }
  }

  /** @param {Entry} entry */
  show(entry) {
    const at = this.selectedPoint()?.at;
    if (at && !this.zoom.holds(this.zoom.shown(at))) this.zoom.centre(this.zoom.scale, at);
    this.overlaps.hidden = true;
    if (this.shown.length < this.points.length) this.thin();
    super.show(entry);
  }

  /** @param {URLSearchParams} state */
  save(state) {
    const { scale, corner } = this.zoom;
    if (scale > 1) state.set("zoom", [scale, corner.x, corner.y].map((value) => value.toFixed(2)).join("_"));
    if (this.most.value) state.set("points", this.most.value);
  }

  /** @param {URLSearchParams} state */
  restore(state) {
    const [scale, x, y] = (state.get("zoom") ?? "").split("_").map(Number);
    this.zoom.set(scale || 1, { x: x || 0, y: y || 0 });
    this.most.value = state.get("points") ?? "";
    this.most.selectedIndex = Math.max(0, this.most.selectedIndex);
    this.thin();
  }
}
