// Saves any figure as SVG or PNG, on white and named after its panel.
document.addEventListener("click", (event) => {
  const button = event.target.closest(".graph-save button[value]");
  const plot = button?.closest(".graph").querySelector(".js-plotly-plot");
  if (!plot) return;
  const title = plot.closest(".panel")?.querySelector("h2")?.textContent ?? "figure";
  Plotly.downloadImage(
    { data: plot.data, layout: { ...plot.layout, paper_bgcolor: "white", ...(plot.layout.meta?.key?.length && { showlegend: true }) } },
    {
      format: button.value,
      filename: title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "figure",
      width: plot.clientWidth,
      height: plot.clientHeight,
      scale: button.value === "png" ? 4 : 1,
    },
  );
});
