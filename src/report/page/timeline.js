// The panels of the timeline.
"use strict";

const PALETTE = ["#3b78c3", "#ee8a2b", "#3d9d5c", "#8d68c4", "#2fb3bd", "#d9b12c", "#d873ac"];
const OTHER_COLOUR = "#9aa5b3";
const WARM_PALETTE = ["#d1492e", ...PALETTE.slice(1)];

const isInView = (wait) => wait.end >= view.from && wait.start <= view.to;

// A wait is drawn where it began, or at the left edge if that was before the view.
function plotWaits({ drawingContext: context, dygraph: graph, plotArea: area, points }, shown) {
  const { p99 } = trace.latency;
  const size = points.length < 500 ? 4 : points.length < 6000 ? 3 : 2;
  const draw = (colour, grow, test) => {
    context.fillStyle = colour;
    points.forEach(({ canvasx, canvasy, idx }) => {
      const side = size + grow;
      if (test(shown[idx])) context.fillRect(canvasx - side / 2, canvasy - side / 2, side, side);
    });
  };
  if (view.task === null) {
    draw("#3b78c399", 0, (wait) => wait.latency <= p99);
    draw("#d1492e", 1, (wait) => wait.latency > p99);
  } else {
    draw("#c5ccd6", 0, (wait) => wait.name !== view.task);
    draw("#1c2430", 1, (wait) => wait.name === view.task);
  }
  context.fillStyle = "#d1492e66";
  context.fillRect(area.x, Math.round(graph.toDomYCoord(p99)), area.w, 1);
  const picked = points.find(({ idx }) => shown[idx] === view.wait);
  context.strokeStyle = "#1c2430";
  context.lineWidth = 1.5;
  if (picked) context.strokeRect(picked.canvasx - 5, picked.canvasy - 5, 10, 10);
}

function latencyPanel() {
  const { p99, max, count } = trace.latency;
  const drawn =
    waits.length < count ? `; ${formatCount(waits.length)} of ${formatCount(count)} are drawn` : "";
  const shortest = waits.reduce(
    (least, { latency }) => Math.min(least, latency || Infinity),
    max || 1000,
  );
  const floor = 10 ** Math.floor(Math.log10(shortest));
  const ceiling = Math.max(2 * max, 12 * floor);
  const decades = [];
  for (let ns = floor; ns < ceiling; ns *= 10)
    decades.push({ v: ns, label: formatRoundDuration(ns) });
  const byStart = [...waits].sort((a, b) => a.start - b.start);
  const placeOf = (wait) => [Math.max(wait.start, view.from), Math.max(wait.latency, 0.8 * floor)];
  let shown = [];
  return {
    title: "Wakeup latency",
    legend: [
      ["#3b78c3", `a wait${drawn}`],
      ["#d1492e", `above p99, ${formatDuration(p99)}`],
    ],
    height: 170,
    yAxis: { ticker: () => decades },
    options() {
      shown = byStart.filter(isInView);
      return {
        file: shown.length ? shown.map(placeOf) : [[view.from, null]],
        labels: ["time", "latency"],
        logscale: true,
        valueRange: [0.65 * floor, ceiling],
        plotter: (plot) => shown.length && plotWaits(plot, shown),
      };
    },
    describe({ x, y }, graph) {
      let [nearest, reach] = [null, 10];
      for (const wait of shown) {
        const [time, latency] = placeOf(wait);
        const across = graph.toDomXCoord(time) - x;
        const distance =
          Math.abs(across) < reach ? Math.hypot(across, graph.toDomYCoord(latency) - y) : reach;
        if (distance < reach) [nearest, reach] = [wait, distance];
      }
      if (!nearest) return [];
      const { name, tid, latency, cpu, start, prio } = nearest;
      return [
        `${name}-${tid} waited ${formatDuration(latency)} for CPU ${cpu}`,
        `woken at ${formatTime(start)}, prio ${prio}`,
      ];
    },
  };
}

function drawStrip(context, graph, lane, top, height, { colourOf, nameOf }) {
  const area = graph.getArea();
  const columns = sample(view.from, view.to, Math.round(area.w), (from, to) =>
    summarize(lane, from, to),
  );
  const looksAlike = (a, b) => a?.label === b?.label && Math.abs(a?.mean - b?.mean) < 0.001;
  for (let x = 0, end = 1; x < columns.length; x = end++) {
    const column = columns[x];
    if (!column) continue;
    while (looksAlike(column, columns[end])) end++;
    context.fillStyle = "#8894a41c";
    context.fillRect(area.x + x, top, end - x, height);
    context.fillStyle = colourOf(column.label);
    context.fillRect(area.x + x, top + height * (1 - column.mean), end - x, height * column.mean);
  }
  if (height < 12) return;
  context.fillStyle = "#fff";
  context.font = "11px sans-serif";
  context.textBaseline = "middle";
  for (const { start, end, label, tid } of piecesBetween(lane, view.from, view.to)) {
    const left = graph.toDomXCoord(Math.max(start, view.from)) + 3;
    const room = graph.toDomXCoord(Math.min(end, view.to)) - left - 3;
    if (
      label !== NONE &&
      tid !== NONE &&
      room > 20 &&
      context.measureText(nameOf(label)).width < room
    )
      context.fillText(nameOf(label), left, top + height / 2 + 1);
  }
}

function markWait(context, graph, top, height) {
  const [left, right] = [view.wait.start, view.wait.end].map((time) => graph.toDomXCoord(time));
  context.strokeStyle = "#1c2430";
  context.lineWidth = 2;
  context.strokeRect(left, top, right - left, height);
}

// A strip for each CPU. Its height is a share of the time, and its colour the main label.
function stripPanel(strips, spec) {
  const count = strips.length;
  const pitch = count <= 4 ? spec.pitch + 6 : count <= 16 ? spec.pitch : count <= 64 ? 12 : 5;
  const tick = (lane, i) => {
    const share = summarize(lane, view.from, view.to);
    return {
      v: count - i - 0.5,
      label: `CPU ${lane.owner}${(share ? formatShare(share.mean) : "–").padStart(5, "\u2007")}`,
    };
  };
  const forEachStrip = (graph, draw) =>
    strips.forEach((lane, i) =>
      draw(lane, Math.round(graph.toDomYCoord(count - i)) + 1, pitch - 2),
    );
  return {
    ...spec,
    height: count * pitch,
    yAxis: {
      drawGrid: false,
      ticker: () => strips.map(tick).filter((_, i) => pitch >= 12 || i % 4 === 0),
    },
    options: () => ({
      file: [
        [view.from, 0],
        [view.to, count],
      ],
      labels: ["time", "CPU"],
      valueRange: [0, count],
      underlayCallback: (context, area, graph) =>
        forEachStrip(graph, (lane, top, height) =>
          shadeLosses(
            context,
            graph,
            lanes.lost.filter(({ owner }) => owner === lane.owner),
            top,
            height,
          ),
        ),
      plotter: ({ drawingContext: context, dygraph: graph }) =>
        forEachStrip(graph, (lane, top, height) => {
          drawStrip(context, graph, lane, top, height, spec);
          if (view.wait?.cpu === lane.owner) markWait(context, graph, top, height);
        }),
    }),
    describe({ x, y, time }, graph) {
      const lane = strips[Math.floor(count - graph.toDataYCoord(y))];
      const until = graph.toDataXCoord(x + 1);
      const column = lane && summarize(lane, time, until);
      if (!column) return lane ? [`CPU ${lane.owner}: not known`] : [];
      const [piece, ...others] = piecesBetween(lane, time, until);
      if (!others.length && piece.tid !== NONE)
        return [
          `CPU ${lane.owner}: ${spec.describePiece(piece)} for ${formatDuration(piece.end - piece.start)}`,
        ];
      const mostly = column.label === NONE ? "" : `, mostly ${spec.nameOf(column.label)}`;
      return [`CPU ${lane.owner}: ${formatShare(column.mean)} ${spec.shareName}${mostly}`];
    },
  };
}

function activityPanel() {
  const { busiest } = trace.timeline;
  const colours = new Map(busiest.map(({ name }, i) => [name, PALETTE[i]]));
  const legend = busiest.map(({ name, time }) => [
    colours.get(name),
    `${names[name]} ${formatDuration(time)}`,
  ]);
  return stripPanel(lanes.run, {
    title: "CPU busy",
    legend: busiest.length < PALETTE.length ? legend : [...legend, [OTHER_COLOUR, "others"]],
    pitch: 20,
    shareName: "busy",
    colourOf: (label) => colours.get(label) ?? OTHER_COLOUR,
    nameOf: (label) => names[label],
    describePiece: ({ label, tid }) => (label === NONE ? "idle" : `${names[label]}-${tid}`),
  });
}

function idlePanel() {
  const found = new Set(lanes.idle.flatMap(({ pieces }) => pieces.map(({ label }) => label)));
  const states = [...found].filter((state) => state !== NONE).sort((a, b) => a - b);
  const depthOf = (state) => (states.length > 1 ? states.indexOf(state) / (states.length - 1) : 1);
  const colourOf = (state) => `hsl(${70 + 125 * depthOf(state)} 36% ${70 - 12 * depthOf(state)}%)`;
  const nameOf = (state) => `state ${state}`;
  return stripPanel(lanes.idle, {
    title: "CPU idle",
    legend: states.slice(0, 10).map((state) => [colourOf(state), nameOf(state)]),
    pitch: 13,
    shareName: "idle",
    colourOf,
    nameOf,
    describePiece: ({ label }) => (label === NONE ? "awake" : nameOf(label)),
  });
}

// A line for the mean of each group of lanes, in a band from its least to its greatest value.
function levelPanel({ title, height, groups, scale, format, includeZero = false }) {
  const valuesOf = ({ members }, from, to) => {
    const summary = summarizeAll(members, from, to);
    return summary && [summary.min / scale, summary.mean / scale, summary.max / scale];
  };
  // The scale stays as it is through a zoom, so that a small step does not look like a large one.
  const wholes = groups.flatMap((group) => valuesOf(group, 0, view.length) ?? []);
  const [least, most] = [includeZero ? 0 : Math.min(...wholes), Math.max(...wholes)];
  const margin = most > least ? (most - least) / 12 : Math.abs(most) / 50 + 0.5;
  return {
    title,
    legend: groups
      .filter(({ name }) => name)
      .slice(0, PALETTE.length)
      .map(({ colour, name }) => [colour, name]),
    height,
    yAxis: { axisLabelFormatter: format, pixelsPerLabel: 16 },
    options(columns) {
      const rows = sample(view.from, view.to, columns, (from, to) => [
        from,
        ...groups.map((group) => valuesOf(group, from, to)),
      ]);
      return {
        file: [...rows, [view.to, ...rows.at(-1).slice(1)]],
        labels: ["time", ...groups.map((_, i) => `line ${i}`)],
        colors: groups.map(({ colour }) => colour),
        customBars: true,
        stepPlot: true,
        strokeWidth: 1.4,
        fillAlpha: 0.25,
        valueRange: [includeZero ? 0 : least - margin, most + margin],
      };
    },
    describe: ({ x, time }, graph) =>
      groups.slice(0, 30).map((group) => {
        const values = valuesOf(group, time, graph.toDataXCoord(x + 1))?.map(format);
        const text = !values
          ? "not known"
          : values[0] === values[2]
            ? values[0]
            : `${values[0]} to ${values[2]}`;
        return group.name ? `${group.name}: ${text}` : text;
      }),
  };
}

// CPUs that move together share a line, whose band shows any difference between them.
function frequencyGroups() {
  const clocks = [];
  for (const lane of lanes.frequency) {
    const means = sample(0, view.length, 100, (from, to) => summarize(lane, from, to)?.mean ?? 0);
    const isAlike = (clock) =>
      means.filter((mean, i) => Math.abs(mean - clock.means[i]) > mean / 100).length <= 5;
    if (!clocks.some(isAlike)) clocks.push({ means, members: [] });
    clocks.find(isAlike).members.push(lane);
  }
  if (clocks.length > PALETTE.length)
    return [
      {
        members: lanes.frequency,
        colour: PALETTE[0],
        name: `mean and range of ${lanes.frequency.length} CPUs`,
      },
    ];
  return clocks.map(({ members }, i) => ({
    members,
    colour: PALETTE[i],
    name: `CPU ${formatRanges(members.map(({ owner }) => owner))}`,
  }));
}

// The hottest zones come first, and only they get a colour.
function temperatureGroups() {
  const peaks = new Map(
    lanes.temperature.map((lane) => [lane, summarize(lane, 0, view.length)?.max ?? 0]),
  );
  return [...lanes.temperature]
    .sort((a, b) => peaks.get(b) - peaks.get(a))
    .map((lane, i) => ({
      members: [lane],
      colour: WARM_PALETTE[i] ?? OTHER_COLOUR,
      name: lane.owner,
    }));
}

const frequencyPanel = () =>
  levelPanel({
    title: "Frequency",
    height: 100,
    groups: frequencyGroups(),
    scale: 1000,
    format: (mhz) => `${Math.round(mhz)} MHz`,
  });

const temperaturePanel = () =>
  levelPanel({
    title: "Temperature",
    height: 80,
    groups: temperatureGroups(),
    scale: 1000,
    format: (degrees) => `${Number(degrees.toFixed(2))} °C`,
  });

const eventRatePanel = () =>
  levelPanel({
    title: "Events per second",
    height: lanes.run.length ? 56 : 140,
    groups: [{ members: lanes.eventRate, colour: "#5f6b7a" }],
    scale: 1,
    format: (rate) =>
      rate.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }),
    includeZero: true,
  });

function timelineNotes(absent) {
  const { grain, lanesLeftOut, strays } = trace.timeline;
  return [
    trace.zero === "0"
      ? "Times are seconds on the trace's clock."
      : "Times are seconds from the first event.",
    strays &&
      `The axis and the length leave out ${counted(strays, "event")} far from all the rest.`,
    lanes.run.length + lanes.idle.length && "A strip is white where its CPU's state is not known.",
    lanes.lost.length && "Red shading marks where events were lost.",
    grain &&
      `Intervals that fit within ${formatDuration(grain)} are merged; --window gives more detail.`,
    lanesLeftOut && "Only the first 256 CPUs and thermal zones are drawn.",
    absent.length && `For more panels, enable ${absent.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function showTimeline() {
  const panels = [
    [waits, latencyPanel, !trace.latency && "sched_wakeup"],
    [lanes.run, activityPanel, "sched_switch"],
    [lanes.idle, idlePanel, "cpu_idle"],
    [lanes.frequency, frequencyPanel, "cpu_frequency"],
    [lanes.temperature, temperaturePanel, "thermal_temperature"],
    [lanes.eventRate, eventRatePanel],
  ];
  const present = panels.filter(([data]) => data.length);
  if (!present.length) return;
  byId("timeline").hidden = false;
  present.forEach(([, makePanel], i) => addPanel(makePanel(), i === 0 || i === present.length - 1));
  const absent = panels
    .filter(([data, , event]) => !data.length && event)
    .map(([, , event]) => event);
  byId("timeline-notes").textContent = timelineNotes(absent);

  view.listeners.push(() => {
    byId("view").textContent =
      `${formatTime(view.from)} to ${formatTime(view.to)} (${formatDuration(view.to - view.from)})`;
    byId("reset").disabled = view.to - view.from === view.length;
  });
  byId("reset").onclick = () => {
    view.wait = null;
    view.show(0, view.length);
  };
  addEventListener("resize", () => view.announce());
}
