// Mouse, pen and touch on a plot: one pointer edits or drags the camera, two pinch, and the wheel zooms.

const SLOP = 4;
const reachOf = (event) => (event.pointerType === "touch" ? 16 : 9);

export function attachPointer(plot, stage) {
  const { element } = plot;
  const { camera, drawing, editor } = stage;
  const pointers = new Map();
  let gesture = null;
  let pressedAt = null;

  const spot = (event) => {
    const box = element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const gap = () => {
    const [a, b] = pointers.values();
    return Math.hypot(a[0] - b[0], a[1] - b[1]) || 1;
  };
  const abandon = () => {
    if (gesture) drawing.revert();
    gesture = null;
  };

  function hover(event) {
    const point = plot.lens.locate(...spot(event));
    if (!point) return "grab";
    const { handle, items } = editor.probe(point, plot.lens, reachOf(event));
    const { tool } = stage.options;
    if (handle) return "nwse-resize";
    if (items.length && (tool === "move" || tool === "pair")) return "move";
    return tool === "move" ? "grab" : "crosshair";
  }

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, spot(event));
    pressedAt = spot(event);
    // In 3D, only a terrain gives the pointer a place in the scene.
    const point = plot.lens.locate(...pressedAt);
    if (pointers.size > 1) abandon();
    else if (point && event.button === 0) gesture = editor.press(point, plot.lens, reachOf(event));
  };

  element.onpointermove = (event) => {
    if (!plot.lens) return;
    const [before, now] = [pointers.get(event.pointerId), spot(event)];
    if (!before) {
      element.style.cursor = hover(event);
      return;
    }
    // A click, or a finger's tremor, moves nothing.
    if (pressedAt && Math.hypot(now[0] - pressedAt[0], now[1] - pressedAt[1]) < SLOP) return;
    pressedAt = null;
    const apart = pointers.size > 1 && gap();
    pointers.set(event.pointerId, now);
    if (gesture) {
      const point = plot.lens.locate(...now);
      if (point) gesture.move(point);
      return;
    }
    if (apart) camera.magnify(gap() / apart, ...now, plot.lens);
    camera.drag((now[0] - before[0]) / pointers.size, (now[1] - before[1]) / pointers.size, plot.lens);
    stage.refocus();
  };

  element.onpointerup = (event) => {
    pointers.delete(event.pointerId);
    gesture?.end?.();
    gesture = null;
    drawing.commit();
  };

  element.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    abandon();
  };

  element.onkeydown = (event) => {
    if (event.key === "Escape") abandon();
    // Undo and Delete would pull the shape from under the gesture.
    if (gesture) event.stopPropagation();
  };

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      camera.magnify(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), ...spot(event), plot.lens);
      stage.refocus();
    },
    { passive: false },
  );
}
