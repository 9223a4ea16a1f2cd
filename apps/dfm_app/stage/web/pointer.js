// Mouse, pen and touch on a plot: one pointer edits or drags the camera, two pinch, and the wheel zooms.
// A click traces a point, and the mouse carries the spot whose training velocities are shown.

const SLOP = 4;
const KEY_STEP = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const reachOf = (event) => (event.pointerType === "touch" ? 16 : 9);

export function attachPointer(plot, stage) {
  const { element } = plot;
  const { camera, drawing, player } = stage;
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

  /** Trace from a pixel, or stop if the trace starts there. A finger or a key cannot hover, so it leaves the spot too. */
  function probeAt(x, y, leaveSpot) {
    const [fromX, fromY] = stage.options.probe ? plot.lens.project(...stage.options.probe) : [];
    if (Math.hypot(x - fromX, y - fromY) < 2 * SLOP) return stage.choose({ probe: null, spot: null });
    const ground = stage.land && plot.lens.locate(x, y);
    const probe = stage.land ? ground && camera.tidy([...ground, stage.land.heightAt(...ground)]) : plot.pointAt(x, y, 0);
    stage.choose({ probe: stage.editor ? probe : null, ...(leaveSpot && { spot: plot.pointAt(x, y, player.t) }) });
  }

  function hover(event) {
    const point = plot.lens.locate(...spot(event));
    if (!point || !stage.editor) return "grab";
    const { handle, items } = stage.editor.probe(point, plot.lens, reachOf(event));
    const { tool } = stage.options;
    if (handle) return "nwse-resize";
    if (items.length && (tool === "move" || tool === "pair")) return "move";
    return tool === "move" ? "grab" : "crosshair";
  }

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, spot(event));
    pressedAt = pointers.size > 1 ? null : spot(event);
    stage.hover = null;
    // In 3D, only a terrain gives the pointer a place in the scene.
    const point = plot.lens.locate(...spot(event));
    if (pointers.size > 1) abandon();
    else if (point && event.button === 0) gesture = stage.editor?.press(point, plot.lens, reachOf(event));
  };

  element.onpointermove = (event) => {
    if (!plot.lens) return;
    const [before, now] = [pointers.get(event.pointerId), spot(event)];
    if (!before) {
      element.style.cursor = hover(event);
      const probing = !player.playing && stage.options.tool === "move" && plot.picture;
      stage.hover = probing ? plot.pointAt(...now, player.t) : null;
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
    const traces = pressedAt && event.button === 0 && stage.options.tool === "move";
    pointers.delete(event.pointerId);
    gesture?.end?.();
    if (traces) probeAt(...pressedAt, event.pointerType === "touch");
    gesture = pressedAt = null;
    drawing.commit();
  };

  element.onpointerleave = () => (stage.hover = null);

  element.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    abandon();
  };

  element.onkeydown = (event) => {
    if (event.key === "Escape") abandon();
    // Undo and Delete would pull the shape from under the gesture.
    if (gesture) event.stopPropagation();
    const { lens } = plot;
    const [x, y] = stage.options.spot ? lens.project(...stage.options.spot) : [lens.width / 2, lens.height / 2];
    if (event.key === "Enter") probeAt(x, y, true);
    if (!event.shiftKey || !(event.key in ARROWS)) return;
    const [dx, dy] = ARROWS[event.key];
    player.toggle(false);
    stage.choose({ spot: plot.pointAt(x + KEY_STEP * dx, y + KEY_STEP * dy, player.t) });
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
