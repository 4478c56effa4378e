// Sends edits of the groups to the server one at a time, in the order in which they were made. Dash would
// drop a call that a later one overtakes. An element's data-edit says what it asks (results/group_edits.py).
(() => {
  const copies = new Map(); // an example or a shared run -> the copy that its first edit made
  let queue = Promise.resolve();
  let shown = null;

  const set = (id, props) => dash_clientside.set_props(id, props);

  async function post(id, edit) {
    const prefix = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(edit) };
    const lost = { error: "The server did not answer, so this edit may not have been saved. Reload the page." };
    return fetch(`${prefix}edit/${encodeURIComponent(id)}`, request).then((answer) => answer.json()).catch(() => lost);
  }

  async function make(madeOn, edit) {
    const id = copies.get(madeOn) ?? madeOn;
    const answer = await post(id, edit);
    if (answer.error) {
      set("alert-text", { children: answer.error });
      set("alert", { hidden: false });
      if (shown?.id === id) set("shown-run", { data: { id, revision: shown.revision, redrawn: Date.now() } });
      return;
    }
    if (answer.id !== id) copies.set(id, answer.id);
    if (shown?.id !== id) return;
    // A name is already in its box, and redrawing the boxes would wipe the next one as it is typed.
    const typed = edit.action === "renamed";
    if (!typed && topoviz.overlay.selected().length) set("selection", { data: null });
    if (!document.getElementById("alert").hidden) set("alert", { hidden: true });
    shown = answer;
    set("shown-run", { data: { ...answer, edited: true, typed } });
  }

  function send(element, ...more) {
    if (!shown || !document.querySelector("#explore[data-state='finished']")) return;
    const edit = JSON.parse(element.dataset.edit);
    const madeOn = shown.id;
    edit.arguments.push(...more);
    queue = queue.then(() => make(madeOn, edit));
  }

  document.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("button[data-edit]");
    // A double click means one edit, except on Undo.
    if (button && (detail < 2 || button.id === "undo")) send(button);
    if (target.closest(".train-selection") && detail < 2) set("train-on-selection", { data: Date.now() });
  });

  document.addEventListener("change", ({ target }) => {
    const element = target.closest("select[data-edit], label[data-edit]");
    if (element === target && !target.value) return;
    if (element) send(element, element === target ? Number(target.value) : target.value);
    if (element === target) target.value = "";
  });

  document.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-edit]")) return;
    event.preventDefault();
    if (event.target.dataset.sent) return;
    event.target.dataset.sent = "yes";
    send(event.target, event.target.querySelector("input").value);
    queue = queue.then(() => delete event.target.dataset.sent);
  });

  const edits = {
    // Returns whether there is no run to edit.
    follow(run) {
      if (run && copies.has(run.id)) copies.delete(run.id); // opened anew, so an edit starts another copy
      shown = run;
      return !run;
    },
  };
  window.dash_clientside = { ...window.dash_clientside, edits };
})();
