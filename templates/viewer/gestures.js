// Dragging, pinching and the wheel, as moves of the camera.

const DRAG_THRESHOLD = { mouse: 4, touch: 10, pen: 10 };

function connectGestures(viewport, camera) {
  const pointers = new Map();
  let hasMoved = false;
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = viewport.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  /** The middle of the fingers, and how far apart they are. */
  function grip() {
    const [[x, y], [otherX, otherY] = [x, y]] = pointers.values();
    return { x: (x + otherX) / 2, y: (y + otherY) / 2, spread: Math.hypot(x - otherX, y - otherY) };
  }

  viewport.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, pointOf(event));
    hasMoved = pointers.size > 1;
  });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [[oldX, oldY], [x, y]] = [pointers.get(event.pointerId), pointOf(event)];
    if (!hasMoved && Math.hypot(x - oldX, y - oldY) < DRAG_THRESHOLD[event.pointerType]) return;
    hasMoved = true;
    const before = grip();
    pointers.set(event.pointerId, [x, y]);
    const after = grip();
    camera.panBy(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) camera.zoomBy(after.spread / before.spread, after.x, after.y);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  }
  // The click that ends a drag selects nothing. One that a key makes has no `detail`.
  viewport.addEventListener(
    "click",
    (event) => hasMoved && event.detail && event.stopImmediatePropagation(),
    true,
  );

  const wheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as a slow wheel with Ctrl held.
    camera.zoomBy(2 ** (-pixels / (event.ctrlKey ? 100 : 400)), ...pointOf(event));
  };
  viewport.addEventListener("wheel", wheel, { passive: false });
}

/** Hands the second click of a double click to `onDouble`, whatever the first has put under the pointer. */
function catchDoubleClicks(viewport, onDouble) {
  let first = null;
  const listener = (event) => {
    if (event.detail < 2) {
      if (event.type === "click") first = viewport.contains(event.target) ? event.target : null;
    } else if (first) {
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "click" && event.detail === 2) onDouble(first);
    }
  };
  for (const type of ["mousedown", "click"]) addEventListener(type, listener, true);
}
