// The parts of the page around the timeline, and the order in which all are built.
"use strict";

const isWindow = trace.wholeLength !== undefined;

function showFacts() {
  const { latency, lostEvents, uncountedLosses, picks: counts } = trace;
  const unreadable = trace._unparsed.count;
  const facts = [
    ["Length", formatDuration(trace.length)],
    ["CPUs", formatCount(trace.cpus)],
    [isWindow ? "Events in the whole trace" : "Events", formatCount(trace.events)],
    ["Lost events", (uncountedLosses ? "≥ " : "") + formatCount(lostEvents), lostEvents && "bad"],
    ["Unreadable lines", formatCount(unreadable), unreadable && "bad"],
  ];
  if (counts.frameCount)
    facts.push(["Missed frames", formatCount(counts.missedCount), counts.missedCount && "bad"]);
  if (latency?.count) {
    facts.push(["Wakeups", formatCount(latency.count)]);
    for (const key of ["p50", "p99", "max"])
      facts.push([`Latency ${key}`, formatDuration(latency[key])]);
  }
  const subtitle = [
    trace.form,
    isWindow && `a window of a ${formatDuration(trace.wholeLength)} trace`,
    trace.process && `waits, slices and frames of ${trace.process} only`,
  ];
  showHeader(trace, subtitle.filter(Boolean).join(" · "), facts);
}

function showBanners() {
  const { latency, lostEvents, uncountedLosses } = trace;
  const lost = uncountedLosses ? "Events" : counted(lostEvents, "event");
  const troubles = [
    trace._lost.count && `${lost} went missing; nothing is measured across the gaps.`,
    trace._unparsed.count && `${counted(trace._unparsed.count, "line")} could not be read.`,
    trace.damage && `The input is not whole: ${trace.damage}.`,
  ].filter(Boolean);
  if (troubles.length) addBanner("alert", "This trace is incomplete.", troubles.join(" "));
  if (trace.mayBeCut && !trace.damage)
    addBanner(
      "alert",
      "This trace may be cut short.",
      "Its last line has no newline, or it has fewer events than it declares.",
    );
  if (trace.unreliable)
    addBanner("alert", "This is not one sound recording:", `${trace.unreliable}.`);
  if (trace.countsTicks)
    addBanner(
      "alert",
      "Times are not in seconds.",
      "The clock counts ticks; give its rate with --clock-hz.",
    );

  if (!trace.events && !trace.tableCount)
    addBanner(
      "notice",
      "The trace has no events.",
      "Check that some were enabled, and that tracing was on.",
    );
  else if (isWindow && !trace.tableCount)
    addBanner("notice", "No event falls in this window.", "Try a wider one.");
  else if (latency && !latency.count)
    addBanner(
      "notice",
      "There is no wakeup latency to show.",
      `No task${trace.process ? " of that process" : ""} was woken and then got a CPU within the ${isWindow ? "window" : "trace"}.`,
    );
  else if (!latency && !picks.length)
    addBanner(
      "notice",
      "There is no wakeup latency to show.",
      "It needs the events sched_switch and sched_wakeup.",
    );
}

function showLosses() {
  const { _lost: lost, _unparsed: unparsed } = trace;
  const addTable = (title, { count, rows }, columns) => {
    if (!count) return;
    openSection("losses").append(
      element("h3", "", title + firstOf(rows.length, count)),
      new Table(columns, rows).element,
    );
  };
  const resumed = (_, row) => formatTime(Number(BigInt(row.ts_ns) - BigInt(trace.start)));
  addTable("Notices of lost events", lost, [
    numberColumn("Line", "line"),
    numberColumn("CPU", "cpu"),
    numberColumn("Events lost", "count", formatCount),
    numberColumn("The CPU's next event", "ts_ns", resumed),
    {
      value: (row) =>
        row.cpu === undefined ? "the buffer overran, so its oldest events are gone" : "",
      className: "wide",
    },
  ]);
  addTable("Unreadable lines", unparsed, [
    numberColumn("Line", "line"),
    textColumn("Reason", "reason"),
    textColumn("Text", "text", "wide"),
  ]);
}

function showClusters() {
  const meanOver = (kind, cpus) =>
    summarizeAll(
      kind.filter(({ owner }) => cpus.includes(owner)),
      0,
      view.length,
    ) ?? {};
  const rows = clusters.map((cpus, number) => ({
    cpus: formatRanges(cpus),
    capacity: meanOver(lanes.capacity, cpus).max,
    busy: meanOver(lanes.run, cpus).mean,
    util: meanOver(lanes.util, cpus).mean,
    idle: meanOver(lanes.clusterIdle, [number]).mean,
    mean: meanOver(lanes.frequency, cpus).mean,
    peak: meanOver(lanes.frequency, cpus).max,
  }));
  const megahertz = (khz) => `${Math.round(khz / 1000)} MHz`;
  const columns = [
    textColumn("CPUs", "cpus"),
    numberColumn("Capacity", "capacity"),
    numberColumn("Busy", "busy", formatShare),
    numberColumn("Mean utilisation", "util", (util) => util.toFixed(0)),
    numberColumn("All idle", "idle", formatShare),
    numberColumn("Mean frequency", "mean", megahertz),
    numberColumn("Highest", "peak", megahertz),
  ].filter(({ value }) => rows.some((row) => value(row) !== undefined));
  openSection("clusters").append(new Table(columns, rows).element);
}

function showContents() {
  const { tables, tableCount, notes, outOfOrder } = trace;
  const section = openSection(
    "contents",
    counted(tableCount, "table") + firstOf(tables.length, tableCount),
  );
  const total = tables.reduce((sum, { rows }) => sum + rows, 0);
  const columns = [
    textColumn("Table", "name"),
    numberColumn("Rows", "rows", formatCount),
    numberColumn("Share", "rows", (rows) => `${((100 * rows) / total).toFixed(1)}%`),
    barColumn("rows", tables),
  ];
  if (tables.length)
    section.append(new Table(columns, tables, { sortBy: columns[1], shown: 15 }).element);
  const sorted = outOfOrder
    ? [{ what: "events that were out of order, and have been sorted", count: outOfOrder }]
    : [];
  for (const { what, count } of [...sorted, ...notes])
    section.append(
      element("p", "footnote", `Note: ${what}${count ? `: ${formatCount(count)}` : ""}`),
    );
}

showFacts();
showBanners();
showLosses();
if (trace.verdict) showBaseline(trace.verdict);
if (trace.picks.frameCount) showFrames();
if (slowSlices.length + otherSlices.length) showSlices();
if (waits.length) showWaits();
if (trace.latency?.count) showLatency(trace.latency);
if (trace.latency?.preemption.count) showPreemption(trace.latency.preemption);
if (clusters.length) showClusters();
showContents();
showTimeline();
followAddress();
