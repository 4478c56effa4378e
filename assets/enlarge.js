// Lets any figure fill the window. It stays where it is in the page, so its links and controls go on working.
(() => {
  const enlarged = () => document.querySelector("[data-enlarged]");

  function toggle(button) {
    const graph = button.closest(".graph");
    const panel = graph.closest(".panel");
    const frame = panel?.querySelectorAll(".graph").length === 1 ? panel : graph;
    const before = enlarged();
    before?.removeAttribute("data-enlarged");
    before?.querySelector(".enlarge").replaceChildren("Enlarge");
    // The styles look for the frame only under this class: a standing :has() on the root slows every redraw.
    document.documentElement.classList.toggle("enlarging", frame !== before);
    if (frame === before) return;
    frame.dataset.enlarged = "";
    button.replaceChildren("Close");
    if (graph.matches(".linked")) graph.focus({ preventScroll: true, focusVisible: false });
  }

  document.addEventListener("click", (event) => {
    if (event.target.matches(".enlarge")) toggle(event.target);
  });

  // Ahead of selection.js, so that Escape keeps the selection. An open list takes the key for itself.
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !enlarged() || document.querySelector(".dash-dropdown-content")) return;
    event.stopPropagation();
    toggle(enlarged().querySelector(".enlarge"));
  }, true);
})();
