// Which part of the drawing shows, and how large.

/** At `legible`, the name of a column is 10 pixels high. No view opens smaller. */
const ZOOM = { least: 0.05, legible: 0.77, fitted: 1.1, most: 2.5, step: 1.25 };
/** The legend floats in the margin below. */
const FRAME_MARGINS = { x: [16, 16], y: [18, 52] };
const AXES = { x: ["width", "clientWidth"], y: ["height", "clientHeight"] };

class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the user has ever zoomed. */
  isZoomed = false;

  constructor(viewport, world) {
    this.viewport = viewport;
    this.world = world;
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
    Object.assign(this, { scale, isZoomed: true });
    this.panBy((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Where a box's corner is in the viewport. */
  pointOf({ x, y }) {
    return [this.x + x * this.scale, this.y + y * this.scale];
  }

  /** Pans until the box's corner is at that point of the viewport. */
  put(box, [x, y]) {
    const [nowX, nowY] = this.pointOf(box);
    this.panBy(x - nowX, y - nowY);
  }

  scaleToFit(box, axes = Object.keys(AXES)) {
    const scales = axes.map((axis) => {
      const [before, after] = FRAME_MARGINS[axis];
      return (this.viewport[AXES[axis][1]] - before - after) / box[AXES[axis][0]];
    });
    return Math.max(Math.min(...scales, ZOOM.fitted), ZOOM.least);
  }

  centre(box, scale) {
    this.scale = scale;
    this.#panEach(box, (before, after) => (after - before) / 2);
  }

  /** All of `bounds` if that can be read. If not, `box` and as much of `goal` as fits, with no empty margin. */
  frame(bounds, goal, box, scale = Math.max(this.scaleToFit(bounds), ZOOM.legible)) {
    this.centre(box, scale);
    this.#panEach(bounds, (before, after) =>
      before + after >= 0 ? (after - before) / 2 : Math.min(-before, Math.max(after, 0)),
    );
    this.reveal(goal);
    this.reveal(box);
  }

  /** Moves a box that has room to spare out of the way of what will open on the right. */
  leaveRoom(box, width) {
    this.#panEach(box, (before, after) => -Math.max(Math.min(before, width - after), 0), ["x"]);
  }

  /** Pans as little as brings the box into sight. */
  reveal(box) {
    this.#panEach(box, (before, after) => Math.max(-before, Math.min(after, 0)));
  }

  shows(box) {
    const [x, y] = this.pointOf(box);
    const { clientWidth, clientHeight } = this.viewport;
    return (
      x >= 0 &&
      y >= 0 &&
      x + box.width * this.scale <= clientWidth &&
      y + box.height * this.scale <= clientHeight
    );
  }

  /** `shift` is given the free room before and after the box on one axis, within the margins. */
  #panEach(box, shift, axes = Object.keys(AXES)) {
    const along = (axis) => {
      if (!axes.includes(axis)) return 0;
      const [[size, room], [first, last]] = [AXES[axis], FRAME_MARGINS[axis]];
      const start = this[axis] + box[axis] * this.scale;
      return shift(start - first, this.viewport[room] - last - start - box[size] * this.scale);
    };
    this.panBy(along("x"), along("y"));
  }
}
