// Streams a chosen or dropped file to the server. Dash's own upload would hold it all in memory, twice.
(() => {
  const chooser = Object.assign(document.createElement("input"), { type: "file", id: "file-chooser", hidden: true });
  const requests = new Map(); // store id -> the upload under way
  let choosingFor = null;

  const zoneAt = (element) => element.closest?.(".drop-zone") ?? document.querySelector(".drop-zone.whole-page");

  async function send(file, zone) {
    if (!file || !zone) return;
    const store = zone.value;
    const tell = (data) => dash_clientside.set_props(store, { data });
    const progress = (props) => dash_clientside.set_props(`${store}-progress`, props);
    const finish = (answer) => {
      progress({ hidden: true });
      tell(answer);
    };
    requests.get(store)?.abort();
    const request = new XMLHttpRequest();
    requests.set(store, request);

    const prefix = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    if (!file.size) return finish({ error: `${file.name} is empty.` });
    const broken = { error: `The upload of ${file.name} broke off. Try again.` };
    progress({ hidden: false, value: "0" });
    tell({ sending: file.name });
    // A browser hears no refusal until it has sent the whole file, so ask first.
    const room = await fetch(`${prefix}upload?size=${file.size}`).then((answer) => answer.json()).catch(() => broken);
    if (requests.get(store) !== request) return;
    if (room.error) return finish(room);

    request.open("POST", `${prefix}upload?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = (event) => progress({ value: String(event.loaded / file.size) });
    request.onload = () => finish(request.response ?? { error: `The server refused ${file.name} (HTTP ${request.status}).` });
    request.onerror = () => finish(broken);
    request.send(file);
  }

  function highlight(zone) {
    document.querySelectorAll(".drop-zone").forEach((each) => each.toggleAttribute("data-over", each === zone));
  }

  document.body.append(chooser);
  chooser.addEventListener("change", () => {
    send(chooser.files[0], choosingFor ?? zoneAt(document.body));
    choosingFor = null;
    chooser.value = ""; // so that the same file can be chosen again
  });
  document.addEventListener("click", (event) => {
    const zone = event.target.closest?.(".drop-zone");
    if (!zone) return;
    choosingFor = zone;
    chooser.click();
  });
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(zoneAt(event.target));
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(null));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    highlight(null);
    if (!event.target.closest?.("#data-dialog")) send(event.dataTransfer.files[0], zoneAt(event.target));
  });
  document.addEventListener("keydown", (event) => {
    const listOpen = document.querySelector(".dash-dropdown-content");
    if (event.key === "Escape" && !listOpen) document.querySelector("#data-dialog:not([hidden]) #data-done")?.click();
  }, true);
})();

window.dash_clientside = {
  ...window.dash_clientside,
  data: {
    toggleDialog() {
      const closing = dash_clientside.callback_context.triggered_id === "data-done";
      setTimeout(() => document.getElementById(closing ? "data-open" : "data-done").focus({ preventScroll: true }), 50);
      return closing;
    },
    // Until the server has looked at a change, Train would start on the former data.
    withdraw(draft, upload, source, label, ready) {
      const settings = (data) => JSON.stringify([data.options, data.choices]);
      const stands = ready && !upload?.sending && label === ready.label
        && source === (ready.upload ?? ready.dataset) && settings(draft) === settings(ready);
      return stands || !ready ? dash_clientside.no_update : null;
    },
  },
};
