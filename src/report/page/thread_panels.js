// The slice or frame that was picked: each of its threads' states, over its nested slices.
"use strict";

// In the order of tt_state_kind.
const STATES = [
  { name: "running", colour: "#3d9d5c" },
  { name: "runnable", colour: "#3b78c3" },
  { name: "preempted", colour: "#8d68c4" },
  { name: "blocked", colour: HOT_COLOUR },
  { name: "sleeping", colour: OTHER_COLOUR },
];
const [RUNNING, RUNNABLE, PREEMPTED, BLOCKED, SLEEPING] = STATES.keys();
const ROW_PIXELS = 18;
const MAX_ROWS = 16;

// As in "blocked on I/O in wait_on_page, until woken by kworker/0:1-9".
function describeState({ level, name, cpu, ioWait, otherTid, otherName }) {
  if (level === RUNNING) return cpu === null ? "running" : `running on CPU ${cpu}`;
  const other = otherTid === 0 ? "an interrupt" : `${otherName || "thread"}-${otherTid}`;
  if (level === RUNNABLE || level === PREEMPTED)
    return STATES[level].name + (otherTid ? `; ${other} ran meanwhile` : "");
  return (
    STATES[level].name +
    (ioWait ? " on I/O" : "") +
    (name ? ` in ${name}` : "") +
    (otherTid === undefined ? "" : `, until woken by ${other}`)
  );
}

// What kept the thread off a CPU for longest: whom it waited behind, and who ended its sleeps.
function mainDelays(pick, look, states) {
  const totals = new Map(
    look.behind.map(({ name, tid, time }) => [
      tid ? `waiting behind ${taskName(name)}-${tid}` : "waiting for an idle CPU",
      time,
    ]),
  );
  for (const state of states) {
    const time = Math.min(state.end, pick.end) - Math.max(state.start, pick.start);
    if (state.level < BLOCKED || time <= 0) continue;
    const text = describeState(state);
    totals.set(text, (totals.get(text) ?? 0) + time);
  }
  return [...totals]
    .sort((a, b) => b[1] - a[1])
    .filter(([, time], i) => i < 3 && time >= pick.length / 50)
    .map(([text, time]) => `${formatDuration(time)} ${text}`);
}

// A name keeps its colour whatever numbers it holds.
function sliceColour(name) {
  const hash = [...name.replace(/\d/g, "")].reduce(
    (sum, c) => (sum * 31 + c.codePointAt(0)) % 360,
    7,
  );
  return `hsl(${hash} 32% 45%)`;
}

function threadPanel(pick, look) {
  const kept = { start: pick.start - look.margin, end: pick.end + look.margin };
  const ownOf = (details, owner) =>
    details.filter((one) => one.owner === owner && one.end >= kept.start && one.start <= kept.end);
  const states = ownOf(threadStates, look.thread);
  const slices = ownOf(threadSlices, look.track);
  const firstDepth = Math.max(pick.depth - MAX_ROWS / 2, 0);
  const depths = slices.reduce((most, { level }) => Math.max(most, level + 1), 0) - firstDepth;
  const rows = Array.from({ length: Math.min(depths, MAX_ROWS) }, (_, i) => ({
    title: `depth ${firstDepth + i}`,
    items: slices.filter(({ level }) => level === firstDepth + i),
    colourOf: ({ name }) => sliceColour(name),
    textOf: ({ name }) => name,
  }));
  if (states.length || !rows.length)
    rows.unshift({
      title: "state",
      items: states,
      colourOf: ({ level }) => STATES[level].colour,
      textOf: describeState,
    });

  const draw = (context, graph) => {
    rows.forEach(({ items, colourOf, textOf }, i) => {
      const [top, height] = [Math.round(graph.toDomYCoord(rows.length - i)) + 1, ROW_PIXELS - 2];
      fillInterval(context, graph, kept, top, height, EMPTY_COLOUR);
      for (const item of items.filter(isInView)) {
        fillInterval(context, graph, item, top, height, colourOf(item));
        labelInterval(context, graph, item, top, height, textOf(item));
      }
    });
    outlineInterval(context, graph, pick, 1, rows.length * ROW_PIXELS - 2);
  };
  const delays = mainDelays(pick, look, states);
  const remarks = [
    delays.length && `Off the CPU: ${delays.join("; ")}.`,
    look.tid !== null &&
      !look.states.some(Boolean) &&
      "The trace has no scheduler events for this thread meanwhile.",
    depths > MAX_ROWS && `${counted(depths - MAX_ROWS, "deeper level")} left out.`,
  ];
  return {
    title: look.tid === null ? look.name || "Track" : `${look.name || "thread"}-${look.tid}`,
    remark: remarks.filter(Boolean).join(" "),
    legend: () =>
      STATES.map(({ name, colour }, i) => [
        colour,
        `${name} ${formatDuration(look.states[i])}`,
      ]).filter((_, i) => look.states[i]),
    height: rows.length * ROW_PIXELS + FOOT_PIXELS,
    yAxis: {
      drawGrid: false,
      ticker: () => rows.map(({ title }, i) => ({ v: rows.length - i - 0.5, label: title })),
    },
    options: () => drawnByHand(rows.length, ROW_PIXELS, draw),
    describe({ x, y, time }, graph) {
      const row = rows[Math.floor(rows.length - graph.toDataYCoord(y))];
      const since = graph.toDataXCoord(x - 1);
      const item = row?.items.findLast(({ start, end }) => start <= time && end >= since);
      if (item) return [row.textOf(item), formatDuration(item.end - item.start)];
      return time < kept.start || time > kept.end
        ? ["The page holds only the time around the pick."]
        : [];
    },
  };
}

function describePick(pick) {
  const { name, length, start, jank, expected, token } = pick;
  const what = jank ? `Frame ${token ?? "?"} of ${name}` : name;
  const late = jank ? `${expected ? ` of ${formatDuration(expected)} allowed` : ""} (${jank})` : "";
  const where = isOnAxis(pick) ? "" : " It lies outside the time that the other events cover.";
  return `${what} took ${formatDuration(length)}${late}, from ${formatTime(start)} s.${where}`;
}

// Picks that overlap go in rows of their own, as far as there are rows.
function pickRows(some) {
  const rows = [];
  for (const pick of some.filter(isOnAxis).sort((a, b) => a.start - b.start)) {
    const free = rows.find((row) => row.at(-1).end < pick.start);
    if (free || rows.length === MAX_ROWS) (free ?? rows.at(-1)).push(pick);
    else rows.push([pick]);
  }
  return rows;
}

function pickPanel(title, some, legend, colourOf) {
  const rows = pickRows(some);
  const pitch = rows.length > 3 ? 6 : 14;
  const pickAt = ({ x, y }, graph) =>
    rows[Math.floor(rows.length - graph.toDataYCoord(y))]?.findLast(
      ({ start, end }) => start <= graph.toDataXCoord(x + 3) && end >= graph.toDataXCoord(x - 3),
    );
  const draw = (context, graph) =>
    rows.forEach((row, i) => {
      const top = Math.round(graph.toDomYCoord(rows.length - i)) + 1;
      for (const pick of row) {
        fillInterval(context, graph, pick, top, pitch - 1, colourOf(pick));
        if (pick === view.pick) outlineInterval(context, graph, pick, top, pitch - 1);
      }
    });
  return {
    title,
    legend: () => legend,
    height: rows.length * pitch + FOOT_PIXELS,
    yAxis: { drawGrid: false, ticker: () => [] },
    options: () => drawnByHand(rows.length, pitch, draw),
    describe: (point, graph) => [pickAt(point, graph)].filter(Boolean).map(describePick),
    click(point, graph) {
      const pick = pickAt(point, graph);
      if (pick) view.showPick(pick);
    },
    enter() {
      const pick = some.find(isInView);
      if (pick) view.showPick(pick);
    },
  };
}

const framePanel = () =>
  pickPanel(
    "Late frames",
    lateFrames,
    [
      [HOT_COLOUR, "the app missed its deadline"],
      [PALETTE[5], "other causes"],
    ],
    ({ appMissed }) => (appMissed ? HOT_COLOUR : PALETTE[5]),
  );

const slicePanel = () =>
  pickPanel("Slowest slices", slowSlices, [], ({ name }) => sliceColour(name));

function followPicks() {
  let [shown, removers] = [null, []];
  view.listeners.add(() => {
    if (view.pick === shown) return;
    shown = view.pick;
    const hadFocus = byId("threads").contains(document.activeElement);
    removers.forEach((remove) => remove());
    const looks = shown && isOnAxis(shown) ? shown.looks : [];
    removers = looks.map((look, i) => addPanel(byId("threads"), threadPanel(shown, look), i === 0));
    if (hadFocus) document.querySelector(".chart")?.focus({ preventScroll: true });
  });
}
