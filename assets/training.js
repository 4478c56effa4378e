// Follows a run while it trains. #explore's data-state (training, failed, cancelled, finished)
// drives the CSS.
(() => {
  const STARTING = "Starting…";
  let followed = null; // the id of the run whose news we want
  let shown; // the id of the finished run in the views

  const set = (id, props) => dash_clientside.set_props(id, props);
  const enter = (state) => (document.getElementById("explore").dataset.state = state);

  function say(text, fraction = 0) {
    document.getElementById("training-words").textContent = text;
    document.getElementById("training-bar").value = fraction;
  }

  // Each run gets its place in the browser's history, so that Reload and Back come to it.
  const address = (id) => `?run=${encodeURIComponent(id)}`;
  function remember(id) {
    if (location.search === address(id)) return;
    if (shown && !location.search) history.replaceState(null, "", address(shown));
    history.pushState(null, "", address(id));
  }
  addEventListener("popstate", () => document.getElementById("explore") && location.reload());

  // A double click on Train means one run.
  addEventListener("click", (event) => event.detail > 1 && event.target.id === "train" && event.stopPropagation(), true);

  const training = {
    // Returns the selection, which belonged to the last run.
    follow(id) {
      followed = id;
      const cleared = topoviz.overlay.selected().length ? null : dash_clientside.no_update;
      if (!id) return cleared;
      // No state yet means that the page has just opened on this run.
      if (document.getElementById("explore").dataset.state) {
        remember(id);
        set("cancel", { hidden: false });
        document.querySelector(".story > .notice")?.setAttribute("hidden", "");
      }
      say(STARTING);
      enter("training");
      document.getElementById("explore").dataset.live = "no";
      scrollTo(0, 0);
      return cleared;
    },

    // The last news arrives twice: as progress, and as the callback's result.
    hear(news) {
      if (!followed || news?.run !== followed) return;
      const { state, message, progress } = news;
      if (state === "done") {
        followed = null;
        say("Drawing…", 1);
        set("shown-run", { data: { id: news.run, revision: news.revision } });
      } else if (state === "failed" || state === "cancelled") {
        say(message);
        enter(state);
      } else {
        say(message || progress?.words || STARTING, progress?.fraction);
        if (!progress?.curve) return;
        set("dataload-curve", { figure: progress.curve });
        // The net is slower to draw, so the curve is painted first.
        requestAnimationFrame(() => setTimeout(() => followed && set("data-space", { figure: progress.net })));
        document.getElementById("explore").dataset.live = "yes";
      }
    },

    // Changing an example or a shared run makes a copy of one's own, with a new id.
    // Returns whether there is no result to go back to.
    show(run) {
      if (shown && run.id !== shown && !followed) remember(run.id);
      shown = run?.id;
      return !run;
    },

    // Whether the sidebar's table and its columns are those of the result on show.
    sameData(chosen, trained) {
      const identity = (data) => JSON.stringify([data.upload ?? data.dataset, data.options, data.choices]);
      return !chosen || !trained?.choices || identity(chosen) === identity(trained);
    },

    drawn() {
      if (!followed) enter("finished");
    },
  };
  window.dash_clientside = { ...window.dash_clientside, training };
})();
