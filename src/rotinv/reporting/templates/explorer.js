// The UMAP explorer. Its data comes from explorer.py. Names reach the page as text nodes, never as markup.
const datasets = JSON.parse(document.getElementById("explorer-data").textContent);
const datasetMenu = document.getElementById("explorer-dataset");
const modelMenu = document.getElementById("explorer-model");
const THUMBNAIL_PIXELS = 96;
let view;

function fillMenu(menu, labels) {
  menu.replaceChildren(...labels.map((label) => new Option(label)));
}

function tooltip(dataset, point) {
  const box = document.createElement("div");
  box.className = "explorer-tooltip";
  box.style.cssText = "white-space: pre-line; overflow-wrap: anywhere; max-width: 18rem";
  if (dataset.sheet) {
    const { url, columns } = dataset.sheet;
    const [left, top] = [point % columns, Math.floor(point / columns)].map((n) => n * THUMBNAIL_PIXELS);
    const image = box.appendChild(document.createElement("div"));
    image.style.cssText = `width: ${THUMBNAIL_PIXELS}px; height: ${THUMBNAIL_PIXELS}px;
      background: url(${url}) -${left}px -${top}px / ${columns * THUMBNAIL_PIXELS}px auto`;
  }
  box.append(dataset.captions[point]);
  return box;
}

async function showModel() {
  const dataset = datasets[datasetMenu.selectedIndex];
  const { x, y } = dataset.models[modelMenu.selectedIndex];
  const plot = Bokeh.Plotting.figure({
    height: 620,
    sizing_mode: "stretch_width",
    tools: "pan,wheel_zoom,box_zoom,reset",
    toolbar_location: "above",
    x_axis_type: null,
    y_axis_type: null,
  });
  plot.toolbar.logo = null;
  const items = dataset.groups.map(({ label, colour, marker, points }) => {
    const data = { x: points.map((i) => x[i]), y: points.map((i) => y[i]), point: points };
    const source = new Bokeh.ColumnDataSource({ data });
    const style = { source, marker, color: colour, size: 7, alpha: 0.8 };
    const renderer = plot.scatter({ field: "x" }, { field: "y" }, style);
    return new Bokeh.LegendItem({ label: { value: label }, renderers: [renderer] });
  });
  if (items.length > 1) plot.add_layout(new Bokeh.Legend({ items, click_policy: "hide" }), "right");
  const tooltips = (source, { index }) => tooltip(dataset, source.data.point[index]);
  plot.add_tools(new Bokeh.HoverTool({ tooltips, limit: 1 }));

  const previous = view;
  view = (async () => {
    (await previous)?.remove();
    return Bokeh.Plotting.show(plot, "#explorer-plot");
  })();
}

function showDataset() {
  const chosen = modelMenu.value;
  const labels = datasets[datasetMenu.selectedIndex].models.map((model) => model.label);
  fillMenu(modelMenu, labels);
  modelMenu.selectedIndex = Math.max(0, labels.indexOf(chosen || "IQVAE"));
  showModel();
}

// A tooltip then names its sheet by a short address, and the browser decodes each sheet once.
for (const { sheet } of datasets.filter((dataset) => dataset.sheet)) {
  const bytes = Uint8Array.from(atob(sheet.webp), (character) => character.charCodeAt(0));
  sheet.url = URL.createObjectURL(new Blob([bytes], { type: "image/webp" }));
}
fillMenu(datasetMenu, datasets.map((dataset) => dataset.title));
datasetMenu.addEventListener("change", showDataset);
modelMenu.addEventListener("change", showModel);
showDataset();
