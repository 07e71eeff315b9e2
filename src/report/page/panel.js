// Charts that share one stretch of time: zooming or panning any of them moves them all.
"use strict";

const AXIS_WIDTH = 86;

const view = {
  length: Math.max(trace.length, 1),
  from: 0,
  to: Math.max(trace.length, 1),
  task: null, // the name whose waits are picked out
  wait: null, // the one that was clicked
  listeners: [],

  show(from, to) {
    const width = Math.min(Math.max(to - from, 100), this.length);
    this.from = Math.min(Math.max(from, 0), this.length - width);
    this.to = this.from + width;
    this.announce();
  },

  announce() {
    for (const listener of this.listeners) listener();
  },

  focus(from, to) {
    const margin = Math.max(to - from, 2 * trace.timeline.grain, 5000);
    this.show(from - margin, to + margin);
    byId("timeline").scrollIntoView({ block: "nearest" });
  },
};

// Ticks fall on round times of the trace's clock, though x counts from the report's start.
function timeTicks(from, to, pixels) {
  const finestDecimals = Math.min(Math.max(11 - Math.floor(Math.log10(to - from)), 0), 9);
  const labelPixels = 8 * formatTime(to, finestDecimals).length + 40;
  const least = Math.max(((to - from) * labelPixels) / Math.max(pixels, 1), 1);
  const power = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((size) => size >= least);
  const phase = Number(clockStart % BigInt(step));
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
  const ticks = [];
  for (let at = Math.ceil((from + phase) / step) * step - phase; at <= to; at += step)
    ticks.push({ v: at, label: `${formatTime(at, decimals)} s` });
  return ticks;
}

function shadeLosses(context, graph, lostLanes, top, height) {
  const area = graph.getArea();
  context.fillStyle = "#fbdcdc";
  for (const lane of lostLanes) {
    for (const { start, end } of piecesBetween(lane, view.from, view.to)) {
      const left = Math.max(graph.toDomXCoord(start), area.x);
      const right = Math.min(graph.toDomXCoord(end), area.x + area.w);
      context.fillRect(left, top, Math.max(right - left, 1), height);
    }
  }
}

function legendItem([colour, text]) {
  const swatch = element("i");
  swatch.style.background = colour;
  return element("span", "quiet", swatch, text);
}

const cursor = Object.assign(element("div"), { id: "cursor", hidden: true });

function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = cursor.hidden = !lines;
  if (!lines) return;
  tooltip.textContent = lines.join("\n");
  const fitsRight = event.clientX + tooltip.offsetWidth + 30 < innerWidth;
  tooltip.style.left = `${event.clientX + (fitsRight ? 14 : -14 - tooltip.offsetWidth)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
  cursor.style.left = `${event.clientX - byId("panels").getBoundingClientRect().left}px`;
}

function listenToMouse(chart, graph, spec) {
  const pointOf = (event) => {
    const box = chart.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    return { x, y, time: graph.toDataXCoord(x) };
  };
  chart.addEventListener("mousemove", (event) => {
    const point = pointOf(event);
    const inside = point.time >= view.from && point.time <= view.to && !event.buttons;
    showTooltip(event, inside && [`${formatTime(point.time)} s`, ...spec.describe(point, graph)]);
  });
  chart.addEventListener("mouseleave", (event) => showTooltip(event, null));
  chart.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { time } = pointOf(event);
      const scale = event.deltaY > 0 ? 1.3 : 1 / 1.3;
      view.show(time - (time - view.from) * scale, time + (view.to - time) * scale);
    },
    { passive: false },
  );
}

// spec has a title, legend, height and yAxis; options(columns), which gives dygraphs the data for
// the view; and describe(point, graph), which gives the lines of a tooltip.
function addPanel(spec, hasTimeAxis) {
  const chart = element("div", "chart");
  chart.style.height = `${spec.height + (hasTimeAxis ? 20 : 0)}px`;
  const caption = element(
    "div",
    "caption",
    element("h3", "", spec.title),
    ...spec.legend.map(legendItem),
  );
  byId("panels").append(element("div", "panel", caption, chart), cursor);

  const optionsForView = () => ({
    dateWindow: [view.from, view.to],
    ...spec.options(Math.max(chart.clientWidth - AXIS_WIDTH, 1)),
  });
  // A drag moves this chart alone. The others follow once it has been drawn.
  const drawCallback = (drawn) => {
    const [from, to] = drawn.xAxisRange();
    if (from !== view.from || to !== view.to) queueMicrotask(() => view.show(from, to));
  };
  const { file, ...options } = optionsForView();
  const graph = new Dygraph(chart, file, {
    legend: "never",
    highlightCircleSize: 0,
    axisLabelFontSize: 10,
    gridLineColor: "#b8c0cb",
    axisLineColor: "#c5ccd6",
    axes: {
      x: { ticker: timeTicks, drawAxis: hasTimeAxis, axisLabelWidth: 2 },
      y: { axisLabelWidth: AXIS_WIDTH, ...spec.yAxis },
    },
    interactionModel: {
      ...Dygraph.defaultInteractionModel,
      dblclick: () => view.show(0, view.length),
    },
    underlayCallback: (context, area, drawn) =>
      shadeLosses(context, drawn, lanes.lost, area.y, area.h),
    drawCallback,
    ...options,
  });
  view.listeners.push(() => graph.updateOptions(optionsForView()));
  listenToMouse(chart, graph, spec);
}
