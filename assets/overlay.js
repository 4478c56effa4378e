// Marks the selection on every linked figure. Plotly takes 100 ms and more to redraw them; an SVG laid
// on top takes a few.
window.topoviz ??= {};
topoviz.overlay = (() => {
  const PEAK_RADIUS = 11;
  let neurons = [];
  let extras = {}; // by graph id: the selected rows, and the outline of the selected kernel
  const watched = new WeakSet(); // the plots that Plotly has drawn

  const plots = () => document.querySelectorAll(".linked .js-plotly-plot");
  const neuronTrace = (plot) => plot?.data?.find((trace) => trace.meta === "neurons");
  // The hill-climbing matrix also carries the map's shape, climbs and groups.
  const map = () => document.querySelector("#hc-matrix .js-plotly-plot")?.layout?.meta;

  function toPixels(plot, x, y) {
    const { xaxis, yaxis } = plot._fullLayout;
    return [xaxis._offset + xaxis.d2p(x), yaxis._offset + yaxis.d2p(y)];
  }

  const through = (points) => (points.length ? `M${points.join("L")}` : "");

  function climb(neuron) {
    const path = [neuron];
    for (let next; (next = map()?.uphill?.[path.at(-1)]) >= 0 && !path.includes(next); ) path.push(next);
    return path;
  }

  // A climb stops at the rim of its peak's mark, so as not to hide the number on it.
  function shortOfEnd(points) {
    const [x, y] = points.at(-1);
    const outside = points.filter((point) => Math.hypot(point[0] - x, point[1] - y) > PEAK_RADIUS);
    if (!outside.length) return [];
    const [dx, dy] = [outside.at(-1)[0] - x, outside.at(-1)[1] - y];
    const share = PEAK_RADIUS / Math.hypot(dx, dy);
    return [...outside, [x + share * dx, y + share * dy]];
  }

  // The sides of the cells that no two of them share.
  function border(plot, trace, cells, corners) {
    const sides = new Map();
    const rowHeight = corners.length === 6 ? Math.sqrt(3) / 2 : 1;
    for (const cell of cells) {
      corners.forEach((from, i) => {
        const ends = [from, corners[(i + 1) % corners.length]].map(([x, y]) => [trace.x[cell] + x, trace.y[cell] + y]);
        const [[x0, y0], [x1, y1]] = ends;
        const middle = `${Math.round(2 * (x0 + x1))} ${Math.round((y0 + y1) / rowHeight)}`;
        if (!sides.delete(middle)) sides.set(middle, through(ends.map(([x, y]) => toPixels(plot, x, y))));
      });
    }
    return [...sides.values()].join("");
  }

  function paths(plot, trace) {
    const at = (neuron) => toPixels(plot, trace.x[neuron], trace.y[neuron]);
    const dots = (points) => points.map((point) => `M${point}h0`).join("");
    const located = ({ x, y } = { x: [] }) => x.map((value, i) => toPixels(plot, value, y[i]));
    const shown = neurons.filter((neuron) => trace.x[neuron] != null);
    const corners = plot.layout.meta?.corners;
    const extra = extras[plot.closest(".dash-graph").id] ?? {};
    const nodes = { [shown.length > 1 ? "nodes" : "node"]: dots(shown.map(at)) };
    return {
      rows: dots(located(extra.rows)),
      kernel: through(located(extra.kernel)),
      climb: shown.length === 1 ? through(shortOfEnd(climb(shown[0]).map(at))) : "",
      ...(corners ? { cells: border(plot, trace, shown, corners) } : nodes),
    };
  }

  // Just under Plotly's last layer, which holds the tooltips.
  function layer(plot) {
    if (!plot.querySelector(".selection-marks")) {
      plot.querySelector(".hoverlayer").closest("svg").insertAdjacentHTML("beforebegin", '<svg class="selection-marks"></svg>');
    }
    return plot.querySelector(".selection-marks");
  }

  function draw(plot) {
    if (!watched.has(plot)) return;
    const trace = neuronTrace(plot);
    const drawn = trace && plot._fullLayout?.xaxis?.d2p ? Object.entries(paths(plot, trace)) : [];
    layer(plot).dataset.neurons = neurons;
    // A wide kernel, or a zoom, would carry the marks over the axes' labels.
    const { l, r, t, b } = plot._fullLayout?._size ?? {};
    layer(plot).style.clipPath = plot._fullLayout?.xaxis?.visible ? `inset(${t}px ${r}px ${b}px ${l}px)` : "";
    layer(plot).innerHTML = drawn
      .filter(([, path]) => path)
      .map(([kind, path]) => `<path class="${kind} halo" d="${path}"/><path class="${kind}" d="${path}"/>`)
      .join("");
  }

  // Figures come and go with tabs, and move when they are zoomed or resized.
  new MutationObserver(() => {
    for (const plot of plots()) {
      if (watched.has(plot) || !plot.querySelector(".hoverlayer")) continue;
      watched.add(plot);
      plot.on("plotly_afterplot", () => draw(plot));
      draw(plot);
    }
  }).observe(document.documentElement, { childList: true, subtree: true });

  return {
    map,
    neuronTrace,
    toPixels,
    selected: () => neurons,
    select(chosen) {
      if (`${chosen}` === `${neurons}`) return;
      [neurons, extras] = [chosen, {}];
      plots().forEach(draw);
    },
    extend(marks) {
      extras = marks ?? {};
      plots().forEach(draw);
    },
    trail(plot, points) {
      draw(plot);
      if (points.length) layer(plot).insertAdjacentHTML("beforeend", `<path class="lasso" d="${through(points)}z"/>`);
    },
  };
})();
