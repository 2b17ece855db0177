// Pan and zoom, by pointer, wheel and key.

const ZOOM = {
  least: 0.05,
  legible: 0.42,
  crowded: 0.6,
  comfortable: 0.8,
  fitted: 1.1,
  most: 2.5,
  step: 1.25,
};
const FRAME_MARGIN = 36;
const DRAG_THRESHOLD = 4;

class Camera {
  x = 0;
  y = 0;
  scale = 1;

  constructor(viewport, world) {
    this.viewport = viewport;
    this.world = world;
    viewport.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    viewport.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  panBy(x, y) {
    this.x += x;
    this.y += y;
    this.world.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  /** The point at `x`, `y` of the viewport stays where it is. */
  zoomBy(factor, x = this.viewport.clientWidth / 2, y = this.viewport.clientHeight / 2) {
    const scale = Math.min(Math.max(this.scale * factor, ZOOM.least), ZOOM.most);
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.panBy((this.x - x) * growth, (this.y - y) * growth);
  }

  scaleToFit({ width, height }) {
    const { clientWidth, clientHeight } = this.viewport;
    const scale = Math.min(
      (clientWidth - 2 * FRAME_MARGIN) / width,
      (clientHeight - 3 * FRAME_MARGIN) / height,
    );
    return Math.min(Math.max(scale, ZOOM.least), ZOOM.fitted);
  }

  centre(box, scale) {
    this.scale = scale;
    this.x = this.viewport.clientWidth / 2 - (box.x + box.width / 2) * scale;
    this.y = (this.viewport.clientHeight - FRAME_MARGIN) / 2 - (box.y + box.height / 2) * scale;
    this.panBy(0, 0);
  }

  /** All of `bounds` if that can be read; if not, the part around `box`, with no empty space to its left. */
  frame(bounds, box) {
    const scale = this.scaleToFit(bounds);
    if (scale >= ZOOM.legible) return this.centre(bounds, scale);
    this.centre(box, ZOOM.comfortable);
    this.panBy(Math.min(FRAME_MARGIN - (this.x + bounds.x * this.scale), 0), 0);
  }

  shows({ x, y, width, height }) {
    const within = (offset, start, size, room) =>
      offset + start * this.scale >= 0 && offset + (start + size) * this.scale <= room;
    return (
      within(this.x, x, width, this.viewport.clientWidth) &&
      within(this.y, y, height, this.viewport.clientHeight)
    );
  }

  /** Pans as little as brings the box into sight. */
  reveal(box) {
    const shift = (start, size, room) =>
      Math.max(FRAME_MARGIN - start, Math.min(room - FRAME_MARGIN - start - size, 0));
    this.panBy(
      shift(this.x + box.x * this.scale, box.width * this.scale, this.viewport.clientWidth),
      shift(this.y + box.y * this.scale, box.height * this.scale, this.viewport.clientHeight),
    );
  }

  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.viewport.getBoundingClientRect();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as a slow wheel with Ctrl held.
    this.zoomBy(2 ** (-pixels / (event.ctrlKey ? 100 : 400)), event.clientX - left, event.clientY - top);
  }

  #drag(start) {
    if (start.button !== 0 || !start.isPrimary) return;
    const gesture = new AbortController();
    const listen = (type, listener, capture) =>
      addEventListener(type, listener, { signal: gesture.signal, capture });
    let last = start;
    listen("pointermove", (event) => {
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!event.isPrimary || (last === start && Math.hypot(x, y) < DRAG_THRESHOLD)) return;
      this.panBy(x, y);
      last = event;
    });
    // The click that ends a drag selects nothing. It follows `pointerup` at once.
    listen("click", (event) => last !== start && event.stopPropagation(), true);
    for (const type of ["pointerup", "pointercancel"]) listen(type, () => setTimeout(() => gesture.abort()));
  }
}
