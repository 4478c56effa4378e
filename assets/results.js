// The export menu closes as menus do, and the apply dialog as dialogs do.
document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector(".export-menu[open]");
  if (menu && !target.closest("#export")) menu.open = false;
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".export-menu[open]")?.removeAttribute("open");
  document.querySelector("#apply-dialog:not([hidden]) #apply-close")?.click();
});
