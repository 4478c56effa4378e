// The export menu, a row's name as a button, and closing the menu and the apply dialog.
document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector(".export-menu[open]");
  const link = target.closest("#export-files a");
  if (link) link.search = new URLSearchParams({ title: menu.querySelector("input").value });
  if (menu && !target.closest("#export, #export-files label")) menu.open = false;
});

document.addEventListener("click", ({ target }) => {
  const { row, neuron } = target.closest("[data-row]")?.dataset ?? {};
  if (row) dash_clientside.set_props("selection", { data: { neurons: [Number(neuron)], row: Number(row) } });
  if (target.id === "print-map") print();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".export-menu[open]")?.removeAttribute("open");
  document.querySelector("#apply-dialog:not([hidden]) #apply-close")?.click();
});

window.dash_clientside = {
  ...window.dash_clientside,
  results: {
    // The grid can't select a row that it has yet to fetch, so a rule marks the chosen row's line.
    markRow: (chosen) => ({
      misfit: "params.data && !params.data.fits",
      marked: `params.data && params.data.row === ${Number(chosen?.row ?? -1)}`,
    }),
  },
};
