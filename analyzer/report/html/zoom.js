// Enlarges the plot of a chart within its frame. Lines stretch, while symbols and labels keep their size.
import { display, draw, setAttributes, shapesIn } from "./page.js";

/**
 * @typedef {{x: number, y: number}} Spot
 * @typedef {[at: number, label: string]} Tick
 * @typedef {{left: number, top: number, right: number, bottom: number, across: Tick[], up: Tick[]}} Axes
 */

const greatestScale = 32;

/**
 * Where a shape is pinned, before any zoom.
 * @param {SVGElement} shape
 */
export function pinOf(shape) {
  const [x, y] = (shape.dataset.at ?? "").split(" ").map(Number);
  return { x, y };
}

export class Zoom {
  /**
   * @param {SVGSVGElement} svg
   * @param {Axes} axes
   * @param {() => void} onChange
   */
  constructor(svg, axes, onChange) {
    this.svg = svg;
    this.axes = axes;
    this.onChange = onChange;
    this.size = { width: axes.right - axes.left, height: axes.bottom - axes.top };
    this.scale = 1;
    /** The top left corner of what is in view. */
    this.corner = { x: axes.left, y: axes.top };
    this.windows = shapesIn(svg, ".plot").map((plot) => {
      const frame = draw("svg", { x: axes.left, y: axes.top, ...this.size });
      plot.replaceWith(frame);
      frame.append(plot);
      return frame;
    });
    this.wholeTicks = shapesIn(svg, ".ticks");
    this.ticks = draw("g", { "pointer-events": "none" });
    this.wholeTicks[0].after(this.ticks);
    this.frame();
  }

  /**
   * Where a place of the whole plot now lies in the picture.
   * @param {Spot} spot
   */
  shown({ x, y }) {
    const { axes, corner, scale } = this;
    return { x: axes.left + (x - corner.x) * scale, y: axes.top + (y - corner.y) * scale };
  }

  /** @param {Spot} spot In the picture. */
  holds({ x, y }) {
    const { left, top, right, bottom } = this.axes;
    return x > left - 1 && x < right + 1 && y > top - 1 && y < bottom + 1;
  }

  /** @param {MouseEvent} event */
  pointer(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
  }

  /**
   * @param {number} scale
   * @param {Spot} corner
   */
  set(scale, corner) {
    const { left, top, right, bottom } = this.axes;
    const before = this.scale;
    this.scale = Math.max(1, Math.min(greatestScale, scale));
    this.corner = {
      x: Math.max(left, Math.min(right - this.size.width / this.scale, corner.x)),
      y: Math.max(top, Math.min(bottom - this.size.height / this.scale, corner.y)),
    };
    this.frame();
    if (this.scale !== before) {
      for (const shape of shapesIn(this.svg, ".plot [data-at]")) this.pin(shape);
      const effect = this.scale > 1 ? "non-scaling-stroke" : "none";
      for (const line of shapesIn(this.svg, ".plot path:not(.symbol)")) line.setAttribute("vector-effect", effect);
    }
    this.drawTicks();
    this.onChange();
  }

  /**
   * @param {number} factor
   * @param {Spot} fixed In the picture.
   */
  enlarge(factor, fixed) {
    const scale = Math.max(1, Math.min(greatestScale, this.scale * factor));
    const shift = 1 / this.scale - 1 / scale;
    const x = this.corner.x + (fixed.x - this.axes.left) * shift;
    this.set(scale, { x, y: this.corner.y + (fixed.y - this.axes.top) * shift });
  }

  /**
   * @param {number} scale
   * @param {Spot} middle In the whole plot.
   */
  centre(scale, { x, y }) {
    scale = Math.min(greatestScale, scale);
    this.set(scale, { x: x - this.size.width / scale / 2, y: y - this.size.height / scale / 2 });
  }

  middle() {
    const { corner, size, scale } = this;
    return { x: corner.x + size.width / scale / 2, y: corner.y + size.height / scale / 2 };
  }

  frame() {
    const { corner, size, scale } = this;
    const viewBox = [corner.x, corner.y, size.width / scale, size.height / scale].join(" ");
    for (const frame of this.windows) setAttributes(frame, { viewBox, overflow: scale > 1 ? "hidden" : "visible" });
    this.svg.parentElement?.classList.toggle("zoomed", this.scale > 1);
  }

  /** @param {SVGElement} shape */
  pin(shape) {
    const { x, y } = pinOf(shape);
    shape.setAttribute("transform", `translate(${x} ${y}) scale(${1 / this.scale}) translate(${-x} ${-y})`);
  }

  /** The roundest ticks that are in view and have room. */
  drawTicks() {
    const { left, top, right, bottom, across, up } = this.axes;
    for (const group of this.wholeTicks) display(group, this.scale === 1);
    this.ticks.replaceChildren();
    for (const upright of this.scale > 1 ? [false, true] : []) {
      /** @type {number[]} */
      const taken = [];
      for (const [place, label] of upright ? up : across) {
        const { x, y } = this.shown({ x: place, y: place });
        const at = upright ? y : x;
        if (!this.holds(upright ? { x: left, y } : { x, y: top })) continue;
        if (taken.some((other) => Math.abs(other - at) < (upright ? 36 : 60))) continue;
        taken.push(at);
        const d = upright ? `M${left - 4} ${y}H${right}` : `M${x} ${top}V${bottom + 4}`;
        const text = upright ? { x: left - 6, y: y + 4 } : { x, y: bottom + 18 };
        const style = { "text-anchor": upright ? "end" : "middle", fill: "#666666", class: "fill-muted" };
        this.ticks.append(
          draw("path", { d, stroke: "#e4e4e4", class: "stroke-grid" }),
          draw("text", { ...text, ...style }, label),
        );
      }
    }
  }

  /**
   * The wheel zooms with Ctrl, as does a pinch, and dragging pans.
   * @param {(event: MouseEvent) => void} onClick For a press that was no drag.
   */
  listen(onClick) {
    const onWheel = (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.enlarge(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 60)), this.pointer(event));
    };
    this.svg.addEventListener("wheel", onWheel, { passive: false });
    let press = { at: new DOMPoint(), corner: this.corner, dragged: false };
    this.svg.addEventListener("pointerdown", (event) => {
      press = { at: this.pointer(event), corner: this.corner, dragged: false };
    });
    this.svg.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1 || this.scale === 1) return;
      const at = this.pointer(event);
      const [across, down] = [at.x - press.at.x, at.y - press.at.y];
      press.dragged ||= Math.hypot(across, down) > 4;
      const corner = { x: press.corner.x - across / this.scale, y: press.corner.y - down / this.scale };
      if (press.dragged) this.set(this.scale, corner);
    });
    this.svg.addEventListener("click", (event) => press.dragged || onClick(event));
  }
}
