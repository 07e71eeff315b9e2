// Charts that share one stretch of time: zooming or panning any of them moves them all.
"use strict";

const AXIS_WIDTH = innerWidth < 600 ? 84 : 100;
const FOOT_PIXELS = 7; // under a panel's last row, or dygraphs would push that row's label up

// These show on both themes. themeColour() gives those that differ.
const PALETTE = ["#3b78c3", "#e08226", "#3d9d5c", "#8d68c4", "#2aa5ae", "#b89720", "#a9745a"];
const OTHER_COLOUR = "#8692a2";
const HOT_COLOUR = "#d9503a";
const PICKED_COLOUR = "#e0359c";
const EMPTY_COLOUR = "#8894a422";

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

// Ticks fall on round times of the trace's clock, though x counts from the report's start.
function timeTicks(from, to, pixels) {
  const finestDecimals = Math.min(Math.max(11 - Math.floor(Math.log10(to - from)), 0), 9);
  const labelPixels = 7 * formatTime(to, finestDecimals).length + 30;
  const least = Math.max(((to - from) * labelPixels) / Math.max(pixels, 1), 1);
  const power = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((size) => size >= least);
  const phase = Number(clockStart % BigInt(step));
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
  const ticks = [];
  for (let at = Math.ceil((from + phase) / step) * step - phase; at <= to; at += step)
    ticks.push({ v: at, label: to - at < least / 3 ? "" : `${formatTime(at, decimals)} s` });
  return ticks;
}

// The left edge and the width of the part of an interval that is in view; at least a pixel.
function pixelsOf(graph, { start, end }) {
  const left = graph.toDomXCoord(Math.max(start, view.from));
  return [left, Math.max(graph.toDomXCoord(Math.min(end, view.to)) - left, 1)];
}

function fillInterval(context, graph, interval, top, height, colour) {
  if (!isInView(interval)) return;
  const [left, width] = pixelsOf(graph, interval);
  context.fillStyle = colour;
  context.fillRect(left, top, width, height);
}

function outlineInterval(context, graph, interval, top, height) {
  if (!isInView(interval)) return;
  const [left, width] = pixelsOf(graph, interval);
  context.strokeStyle = themeColour("ink");
  context.lineWidth = 2;
  context.strokeRect(left, top, width, height);
}

// Writes as much of the text as fits in the interval.
function labelInterval(context, graph, interval, top, height, text) {
  const [left, width] = pixelsOf(graph, interval);
  if (width < 30) return;
  context.fillStyle = "#fff";
  context.font = "11px sans-serif";
  context.textBaseline = "middle";
  const share = (width - 6) / context.measureText(text).width;
  const shown = share >= 1 ? text : `${text.slice(0, Math.max(text.length * share - 2, 1))}…`;
  context.fillText(shown, left + 3, top + height / 2 + 1, width - 6);
}

function shadeLosses(context, graph, lostLanes, top, height) {
  for (const lane of lostLanes)
    for (const piece of piecesBetween(lane, view.from, view.to))
      fillInterval(context, graph, piece, top, height, "#e0404033");
}

// Options for a chart whose plotter draws everything, in rows so many pixels apart. y counts rows
// from the bottom.
const drawnByHand = (rows, pitch, draw) => ({
  file: [
    [view.from, 0],
    [view.to, rows],
  ],
  labels: ["time", "row"],
  valueRange: [-FOOT_PIXELS / pitch, rows],
  plotter: ({ drawingContext, dygraph }) => draw(drawingContext, dygraph),
});

// Adds a chart to parent, and returns a function that removes it. spec has:
//   title, height, yAxis, and perhaps a remark to go under the title
//   legend()                 a colour and a text for each entry
//   options(columns)         what dygraphs needs to draw the view
//   describe(point, graph)   the lines of a tooltip
//   click(point, graph) and enter(), if anything in it can be picked
function addPanel(parent, spec, hasTimeAxis) {
  const chart = element("div", "chart");
  chart.style.height = `${spec.height + (hasTimeAxis ? 20 : 0)}px`;
  chart.tabIndex = 0;
  chart.setAttribute("role", "application");
  chart.setAttribute("aria-label", `${spec.title}. Arrows pan, + and - zoom, 0 shows all.`);
  const caption = element("div", "caption");
  const panel = element("div", "panel", caption, chart);
  if (spec.remark) caption.after(element("p", "remark", spec.remark));
  parent.append(panel);

  const optionsForView = () => ({
    dateWindow: [view.from, view.to],
    ...spec.options(Math.max(chart.clientWidth - AXIS_WIDTH, 1)),
  });
  const { file, ...options } = optionsForView();
  const graph = new Dygraph(chart, file, {
    legend: "never",
    highlightCircleSize: 0,
    axisLabelFontSize: 10,
    gridLineColor: "#8894a4",
    axisLineColor: "#8894a4",
    axes: {
      x: { ticker: timeTicks, drawAxis: hasTimeAxis, axisLabelWidth: 2 },
      y: { axisLabelWidth: AXIS_WIDTH - 10, ...spec.yAxis },
    },
    interactionModel: {},
    underlayCallback: (context, area, drawn) =>
      shadeLosses(context, drawn, lanes.lost, area.y, area.h),
    ...options,
  });
  const update = () => {
    caption.replaceChildren(element("h3", "", spec.title), ...spec.legend().map(legendItem));
    graph.updateOptions(optionsForView());
  };
  view.listeners.add(update);
  listenToChart(chart, graph, spec);
  return () => {
    view.listeners.delete(update);
    graph.destroy();
    panel.remove();
  };
}
