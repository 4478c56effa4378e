// Turns clicks, drags and keys on the linked figures into the selection (web/ids.py describes it).
(() => {
  const { overlay } = topoviz;
  const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const CLICK = 5; // pixels that a click may wander
  let drag = null;

  const finished = () => document.querySelector("#explore[data-state='finished']") && overlay.map()?.shape;

  function select(neurons, more = {}) {
    overlay.select(neurons);
    // Let the mark be painted before Dash sets to work.
    const data = neurons.length ? { neurons, ...more } : null;
    requestAnimationFrame(() => setTimeout(() => dash_clientside.set_props("selection", { data })));
  }

  function selectGroup(group) {
    select(overlay.map().groups.flatMap((own, neuron) => (own === group ? [neuron] : [])), { group });
  }

  function pointIn(plot, event) {
    const box = plot.getBoundingClientRect();
    const scale = box.width / plot.offsetWidth;
    return [(event.clientX - box.left) / scale, (event.clientY - box.top) / scale];
  }

  function placed(plot) {
    const { x, y } = overlay.neuronTrace(plot);
    return x.flatMap((value, neuron) => (value == null ? [] : [[neuron, overlay.toPixels(plot, value, y[neuron])]]));
  }

  const apart = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);

  function nearest(plot, point) {
    return placed(plot).reduce((best, next) => (apart(next[1], point) < apart(best[1], point) ? next : best))[0];
  }

  function enclosed(plot, points) {
    const lasso = new Path2D(`M${points.join("L")}z`);
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    return placed(plot).flatMap(([neuron, [x, y]]) => (canvas.isPointInPath(lasso, x, y) ? [neuron] : []));
  }

  addEventListener("pointerdown", (event) => {
    const plot = event.target.closest(".linked .js-plotly-plot");
    if (event.button || !overlay.neuronTrace(plot) || event.target.closest(".legend") || !finished()) return;
    plot.closest(".linked").focus({ preventScroll: true, focusVisible: false });
    drag = { plot, points: [pointIn(plot, event)], lasso: plot.layout.dragmode === false };
    // Plotly's own handling of a press restyles the whole page, and is needed only for zooming.
    if (drag.lasso) event.preventDefault();
  }, true);

  addEventListener("pointermove", (event) => {
    if (!drag) return;
    // A busy page gets several moves as one.
    drag.points.push(...[...(event.getCoalescedEvents?.() ?? []), event].map((move) => pointIn(drag.plot, move)));
    if (drag.lasso) overlay.trail(drag.plot, drag.points);
  }, true);

  addEventListener("pointercancel", () => (drag = null), true);

  addEventListener("pointerup", (event) => {
    if (!drag) return;
    const { plot, points, lasso } = drag;
    drag = null;
    points.push(pointIn(plot, event));
    overlay.trail(plot, []);
    const kept = event.shiftKey ? overlay.selected() : [];
    if (points.some((point) => apart(point, points[0]) > CLICK)) {
      if (lasso) select([...new Set([...kept, ...enclosed(plot, points)])]);
      return;
    }
    const neuron = nearest(plot, points[0]);
    select(kept.includes(neuron) ? kept.filter((other) => other !== neuron) : [...kept, neuron]);
  }, true);

  addEventListener("dblclick", (event) => {
    const plot = event.target.closest(".linked .js-plotly-plot");
    if (plot?.layout.dragmode !== false || !overlay.neuronTrace(plot) || !finished()) return;
    selectGroup(overlay.map().groups[nearest(plot, pointIn(plot, event))]);
  });

  // The next neuron in a direction, across any holes.
  function beside(neuron, [down, right]) {
    const { shape: [rows, columns], groups } = overlay.map();
    let [row, column] = [Math.floor(neuron / columns) + down, (neuron % columns) + right];
    for (; row >= 0 && row < rows && column >= 0 && column < columns; row += down, column += right) {
      if (groups[row * columns + column] >= 0) return row * columns + column;
    }
    return neuron;
  }

  addEventListener("keydown", (event) => {
    const last = overlay.selected().at(-1);
    const ours = event.target.matches(".linked") || (event.target === document.body && last !== undefined);
    if (!ours || event.altKey || event.metaKey || event.ctrlKey || !finished()) return;
    if (event.key in STEPS) {
      const next = last === undefined ? overlay.map().groups.findIndex((group) => group >= 0) : beside(last, STEPS[event.key]);
      select(event.shiftKey ? [...overlay.selected().filter((other) => other !== next), next] : [next]);
    } else if (event.key === "Enter" && last !== undefined) selectGroup(overlay.map().groups[last]);
    else if (event.key === "Escape") select([]);
    else return;
    event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    const group = event.target.closest("[data-select-group]")?.dataset.selectGroup;
    if (group && finished()) selectGroup(Number(group));
    if (event.target.closest("#clear-selection")) select([]);
  });

  const selection = {
    // Dash holds back whatever reads the selection while any tab that might set it is loading.
    // The inspector reads this copy, so it never waits for a tab.
    mark(chosen) {
      overlay.select(chosen?.neurons ?? []);
      dash_clientside.set_props("inspected", { data: chosen });
    },
    extend(marks) {
      if (`${marks?.neurons}` === `${overlay.selected()}`) overlay.extend(marks.graphs);
    },
    // Spares the server a redraw of data space while slicing is off.
    sliceThrough(chosen, slicing, before) {
      const through = slicing.length && chosen?.neurons.length === 1 ? { neurons: chosen.neurons } : null;
      return `${through?.neurons}` === `${before?.neurons}` ? dash_clientside.no_update : through;
    },
  };
  window.dash_clientside = { ...window.dash_clientside, selection };
})();
