// The plots of waits for a CPU: a dot for each, at its start and its length.
"use strict";

function describeMeanwhile({ occupants, occupantCount }) {
  if (!occupants) return "too many tasks waited at once to list them";
  if (!occupants.length) return "no time on a known CPU";
  const more = occupantCount - occupants.length;
  const listed = occupants.map(({ name, time }) => `${name} ${formatDuration(time)}`);
  return listed.join(", ") + (more ? `, and ${formatCount(more)} more` : "");
}

function describeCause({ preempted, wokenAs }, [preemption, wakeup]) {
  if (preempted) return preemption;
  return wokenAs === undefined ? wakeup : `${wakeup} as ${wokenAs}`;
}

function describeWait(wait) {
  const { name, tid, latency, cpu, start, prio, unfinished } = wait;
  return [
    `${name}-${tid} waited ${unfinished ? "at least " : ""}${formatDuration(latency)} for ` +
      (cpu === undefined ? "a CPU" : `CPU ${cpu}`),
    `${describeCause(wait, ["preempted", "woken"])} at ${formatTime(start)}` +
      (prio === undefined ? "" : `, prio ${prio}`),
    `meanwhile: ${describeMeanwhile(wait)}`,
  ];
}

// A wait is drawn where it began, or at the left edge if that was before the view.
function plotWaits(
  { drawingContext: context, dygraph: graph, plotArea: area, points },
  shown,
  p99,
) {
  const size = points.length < 500 ? 4 : points.length < 6000 ? 3 : 2;
  const draw = (colour, side, test) => {
    context.fillStyle = colour;
    for (const { canvasx, canvasy, idx } of points)
      if (test(shown[idx])) context.fillRect(canvasx - side / 2, canvasy - side / 2, side, side);
  };
  if (view.task === null) {
    draw(size > 3 ? "#4a88d4" : "#4a88d499", size, (wait) => !p99 || wait.latency <= p99);
    draw(HOT_COLOUR, size + 1, (wait) => p99 && wait.latency > p99);
  } else {
    draw("#8894a455", size, (wait) => wait.name !== view.task);
    draw(PICKED_COLOUR, size + 1, (wait) => wait.name === view.task);
  }
  context.fillStyle = `${HOT_COLOUR}66`;
  if (p99) context.fillRect(area.x, Math.round(graph.toDomYCoord(p99)), area.w, 1);
  const picked = points.find(({ idx }) => shown[idx] === view.wait);
  context.strokeStyle = themeColour("ink");
  context.lineWidth = 1.5;
  if (picked) context.strokeRect(picked.canvasx - 5, picked.canvasy - 5, 10, 10);
}

function waitPanel(title, height, own, { p99, count }) {
  const lengths = own.map(({ latency }) => latency).sort((a, b) => a - b);
  const floor = 10 ** Math.floor(Math.log10(lengths.find(Boolean) ?? 1000));
  const ceiling = Math.max(2 * lengths.at(-1), 12 * floor);
  const decades = [];
  for (let ns = floor; ns < ceiling; ns *= 10)
    decades.push({ v: ns, label: formatRoundDuration(ns) });
  const everyOther = height / decades.length < 14;
  const byStart = [...own].sort((a, b) => a.start - b.start);
  const placeOf = (wait) => [Math.max(wait.start, view.from), Math.max(wait.latency, 0.8 * floor)];
  let shown = [];

  const nearestTo = ({ x, y }, graph) => {
    let [nearest, reach] = [null, 12];
    for (const wait of shown) {
      const [time, latency] = placeOf(wait);
      const across = graph.toDomXCoord(time) - x;
      if (Math.abs(across) >= reach) continue;
      const distance = Math.hypot(across, graph.toDomYCoord(latency) - y);
      if (distance < reach) [nearest, reach] = [wait, distance];
    }
    return nearest;
  };
  const drawn =
    own.length < count ? `; ${formatCount(own.length)} of ${formatCount(count)} are drawn` : "";
  return {
    title,
    legend: () =>
      view.task === null
        ? [
            [PALETTE[0], `a wait${drawn}`],
            ...(p99 ? [[HOT_COLOUR, `above p99, ${formatDuration(p99)}`]] : []),
          ]
        : [
            [PICKED_COLOUR, view.task],
            [OTHER_COLOUR, `other tasks${drawn}`],
          ],
    height,
    yAxis: { ticker: () => decades.filter((_, i) => !everyOther || i % 2 === 0) },
    options() {
      shown = byStart.filter(isInView);
      return {
        file: shown.length ? shown.map(placeOf) : [[view.from, null]],
        labels: ["time", "latency"],
        logscale: true,
        valueRange: [0.65 * floor, ceiling],
        plotter: (plot) => shown.length && plotWaits(plot, shown, p99),
      };
    },
    describe(point, graph) {
      const wait = nearestTo(point, graph);
      return wait ? describeWait(wait) : [];
    },
    click(point, graph) {
      const wait = nearestTo(point, graph);
      if (wait) view.showWait(wait);
    },
    enter() {
      const [longest] = shown.filter(isOfPickedTask).sort((a, b) => b.latency - a.latency);
      if (longest) view.showWait(longest);
    },
  };
}

const isOfPickedTask = ({ name }) => view.task === null || name === view.task;

const NO_STATISTICS = { p99: 0, count: 0 };
const wakeupPanel = () => waitPanel("Wakeup latency", 150, wakeups, trace.latency ?? NO_STATISTICS);
const preemptionPanel = () =>
  waitPanel("Preemption", 90, preemptions, trace.latency?.preemption ?? NO_STATISTICS);
