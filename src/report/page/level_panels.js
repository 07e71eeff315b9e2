// Panels with lines: frequency, utilisation, temperature and the rate of events.
"use strict";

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
    legend: () =>
      groups
        .filter(({ name, colour }) => name && colour !== OTHER_COLOUR)
        .map(({ colour, name }) => [colour, name]),
    height,
    yAxis: { axisLabelFormatter: format, pixelsPerLabel: 18 },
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

const MAX_LINES = 16;
const LINE_COLOURS = [...PALETTE, "#d873ac"];

// The kernel logs one change for each CPU of a cluster in turn, so the edges need not match.
function follows(lane, leader) {
  const slack = 200e3 + trace.timeline.grain;
  return lane.pieces.every(({ start, end, min, max }) => {
    const other = end - start > 2 * slack && summarize(leader, start + slack, end - slack);
    return (
      !other ||
      (min === max ? other.min === min && other.max === max : other.max >= min && other.min <= max)
    );
  });
}

const clusterOf = ({ owner }) => clusters.findIndex((cpus) => cpus.includes(owner));
const cpusOf = (members) => `CPU ${formatRanges(members.map(({ owner }) => owner))}`;

function colouredLines(sets) {
  if (sets.length <= MAX_LINES)
    return sets.map((members, i) => ({
      members,
      colour: LINE_COLOURS[i % LINE_COLOURS.length],
      name: cpusOf(members),
    }));
  const members = sets.flat();
  return [{ members, colour: PALETTE[0], name: `mean and range of ${members.length} CPUs` }];
}

// CPUs share a line only if they are in one cluster and never run at different speeds.
function frequencyGroups() {
  const sets = [];
  for (const lane of lanes.frequency) {
    const isAlike = ([leader]) =>
      clusterOf(lane) === clusterOf(leader) && follows(lane, leader) && follows(leader, lane);
    const set = sets.length <= MAX_LINES && sets.find(isAlike);
    if (set) set.push(lane);
    else sets.push([lane]);
  }
  return colouredLines(sets);
}

// A panel for each cluster, if there are a few, with the capacity of its first CPU.
function utilisationPanels() {
  const numbers = [...new Set(lanes.util.map(clusterOf))];
  const sets =
    numbers.length <= 4
      ? numbers.map((number) => lanes.util.filter((lane) => clusterOf(lane) === number))
      : [lanes.util];
  return sets.map((members) => {
    const capacity = lanes.capacity.filter(({ owner }) => owner === members[0].owner);
    const groups = colouredLines(members.map((lane) => [lane]));
    if (capacity.length)
      groups.push({
        members: capacity,
        colour: HOT_COLOUR,
        name: `capacity of ${cpusOf(capacity)}`,
      });
    return levelPanel({
      title: sets.length > 1 ? `Utilisation of ${cpusOf(members)}` : "Utilisation",
      height: 80,
      groups,
      scale: 1,
      format: (util) => String(Math.round(util)),
      includeZero: true,
    });
  });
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
      colour: i === 0 ? HOT_COLOUR : (PALETTE[i] ?? OTHER_COLOUR),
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
    groups: [{ members: lanes.eventRate, colour: OTHER_COLOUR }],
    scale: 1,
    format: (rate) =>
      rate.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }),
    includeZero: true,
  });
