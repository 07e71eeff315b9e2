// Panels with a strip for each CPU or cluster. A strip's height is a share of the time, and its
// colour tells what took most of that.
"use strict";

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
    context.fillStyle = EMPTY_COLOUR;
    context.fillRect(area.x + x, top, end - x, height);
    context.fillStyle = colourOf(column.label);
    context.fillRect(area.x + x, top + height * (1 - column.mean), end - x, height * column.mean);
  }
  if (height < 14) return;
  const leastLabelled = ((view.to - view.from) * 30) / area.w;
  for (const piece of piecesBetween(lane, view.from, view.to))
    if (piece.end - piece.start > leastLabelled && piece.label !== NONE && piece.tid !== NONE)
      labelInterval(context, graph, piece, top, height, nameOf(piece.label));
}

const cpuName = ({ owner }) => `CPU ${owner}`;

function stripPanel(strips, spec) {
  const { ownerName = cpuName } = spec;
  const count = strips.length;
  const pitch = count <= 4 ? spec.pitch + 4 : count <= 16 ? spec.pitch : count <= 64 ? 12 : 5;
  const tick = (lane, i) => {
    const share = summarize(lane, view.from, view.to);
    const figure = (share ? formatShare(share.mean) : "–").padStart(5, "\u2007");
    return { v: count - i - 0.5, label: ownerName(lane) + figure };
  };
  const forEachStrip = (graph, draw) =>
    strips.forEach((lane, i) =>
      draw(lane, Math.round(graph.toDomYCoord(count - i)) + 1, pitch - 2),
    );
  const lossesOf = (lane) =>
    lanes.lost.filter(({ owner }) => ownerName !== cpuName || owner === lane.owner);
  return {
    ...spec,
    height: count * pitch + FOOT_PIXELS,
    yAxis: {
      drawGrid: false,
      ticker: () => strips.map(tick).filter((_, i) => pitch >= 12 || i % 4 === 0),
    },
    options: () => ({
      ...drawnByHand(count, pitch, (context, graph) =>
        forEachStrip(graph, (lane, top, height) => {
          drawStrip(context, graph, lane, top, height, spec);
          if (ownerName === cpuName && view.wait?.cpu === lane.owner)
            outlineInterval(context, graph, view.wait, top, height);
        }),
      ),
      underlayCallback: (context, _, graph) =>
        forEachStrip(graph, (lane, top, height) =>
          shadeLosses(context, graph, lossesOf(lane), top, height),
        ),
    }),
    describe({ x, y, time }, graph) {
      const lane = strips[Math.floor(count - graph.toDataYCoord(y))];
      if (!lane) return [];
      const owner = ownerName(lane) && `${ownerName(lane)}: `;
      const until = graph.toDataXCoord(x + 1);
      const column = summarize(lane, time, until);
      if (!column) return [`${owner}not known`];
      const [piece, ...others] = piecesBetween(lane, time, until);
      if (!others.length && piece.tid !== NONE)
        return [
          `${owner}${spec.describePiece(piece)} for ${formatDuration(piece.end - piece.start)}`,
        ];
      const mostly = column.label === NONE ? "" : `, mostly ${spec.nameOf(column.label)}`;
      return [`${owner}${formatShare(column.mean)} ${spec.shareName}${mostly}`];
    },
  };
}

function activityPanel() {
  const { busiest } = trace.timeline;
  const colours = new Map(busiest.map(({ name }, i) => [name, PALETTE[i]]));
  const colourOf = (label) =>
    names[label] === view.task ? PICKED_COLOUR : (colours.get(label) ?? OTHER_COLOUR);
  const legend = () => {
    const items = busiest.map(({ name, time }) => [
      colourOf(name),
      `${names[name]} ${formatDuration(time)}`,
    ]);
    if (view.task !== null && !busiest.some(({ name }) => names[name] === view.task))
      items.push([PICKED_COLOUR, view.task]);
    return busiest.length < PALETTE.length ? items : [...items, [OTHER_COLOUR, "others"]];
  };
  return stripPanel(lanes.run, {
    title: "CPU busy",
    legend,
    pitch: 20,
    shareName: "busy",
    colourOf,
    nameOf: (label) => names[label],
    describePiece: ({ label, tid }) => (label === NONE ? "idle" : `${names[label]}-${tid}`),
  });
}

// CPUs and clusters give a state the same colour.
function idlePanel(title, strips, ownerName) {
  const statesIn = (some) =>
    [...new Set(some.flatMap(({ pieces }) => pieces.map(({ label }) => label)))]
      .filter((state) => state !== NONE)
      .sort((a, b) => a - b);
  const states = statesIn(lanes.idle).filter((state) => state !== SOME_IDLE_STATE);
  const depthOf = (state) => (states.length > 1 ? states.indexOf(state) / (states.length - 1) : 1);
  const colourOf = (state) =>
    state === SOME_IDLE_STATE
      ? "#8894a477"
      : `hsl(${70 + 125 * depthOf(state)} 34% ${62 - 12 * depthOf(state)}%)`;
  const nameOf = (state) => (state === SOME_IDLE_STATE ? "state not known" : `state ${state}`);
  const legend = statesIn(strips)
    .slice(0, 10)
    .map((state) => [colourOf(state), nameOf(state)]);
  return stripPanel(strips, {
    title,
    legend: () => legend,
    pitch: 13,
    shareName: "idle",
    ownerName,
    colourOf,
    nameOf,
    describePiece: ({ label }) => (label === NONE ? "awake" : nameOf(label)),
  });
}

const cpuIdlePanel = () => idlePanel("CPU idle", lanes.idle, cpuName);

const clusterIdlePanel = () =>
  idlePanel("Cluster idle", lanes.clusterIdle, ({ owner }) => formatRanges(clusters[owner]));

const overutilizedPanel = () =>
  stripPanel(lanes.overutilized, {
    title: "Overutilized",
    legend: () => [[HOT_COLOUR, "energy-aware placement is off"]],
    pitch: 12,
    shareName: "overutilized",
    ownerName: () => "",
    colourOf: () => HOT_COLOUR,
    describePiece: ({ mean }) => (mean ? "overutilized" : "not overutilized"),
  });
