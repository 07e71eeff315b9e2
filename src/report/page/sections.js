// The parts of the page around the timeline, and the order in which all are built.
"use strict";

function openSection(id, summary) {
  const section = byId(id);
  section.hidden = false;
  if (summary) section.querySelector(".heading p").textContent = summary;
  return section;
}

const firstOf = (shown, count) =>
  shown < count ? ` (the first ${formatCount(shown)} of ${formatCount(count)})` : "";

function showFacts() {
  const { latency } = trace;
  document.title = `${trace.title} · tracetab`;
  byId("title").textContent = trace.title;
  byId("version").textContent = trace.version;
  const isWindow = trace.wholeLength !== undefined;
  byId("subtitle").textContent =
    trace.form + (isWindow ? ` · a window of a ${formatDuration(trace.wholeLength)} trace` : "");
  const facts = [
    ["Length", formatDuration(trace.length)],
    ["CPUs", formatCount(trace.cpus)],
    [isWindow ? "Events in the whole trace" : "Events", formatCount(trace.events)],
    ["Lost events", formatCount(trace.lostEvents), trace.lostEvents],
    ["Unreadable lines", formatCount(trace._unparsed.count), trace._unparsed.count],
  ];
  if (latency?.count) {
    facts.push(["Waits for a CPU", formatCount(latency.count)]);
    for (const key of ["p50", "p99", "max"])
      facts.push([`Latency ${key}`, formatDuration(latency[key])]);
  }
  byId("facts").append(
    ...facts.map(([name, value, isBad]) =>
      element("div", "", element("dt", "", name), element("dd", isBad ? "bad" : "", value)),
    ),
  );
}

function showLosses() {
  const { _lost: lost, _unparsed: unparsed } = trace;
  const troubles = [
    lost.count &&
      `The kernel lost ${counted(trace.lostEvents, "event")}; nothing is measured across the gaps.`,
    unparsed.count && `${counted(unparsed.count, "line")} could not be read.`,
    trace.damage && `The input is not whole: ${trace.damage}.`,
  ].filter(Boolean);
  if (troubles.length)
    byId("alerts").append(
      element("p", "alert", element("b", "", "This trace is incomplete. "), troubles.join(" ")),
    );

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

function showBaseline({ baseline, trouble, counts, findings }) {
  const looks = {
    worse: "bad",
    missing: "bad",
    better: "good",
    gone: "quiet",
    "within limits": "quiet",
    "not judged": "quiet",
  };
  const outcomes = Object.keys(looks);
  const section = openSection("baseline");
  section.querySelector("h2").textContent = `Compared with ${baseline ?? "the baseline"}`;
  section
    .querySelector(".outcomes")
    .append(
      ...outcomes
        .filter((name) => counts[name] || name === "worse")
        .map((name) =>
          element(
            "span",
            counts[name] ? looks[name] : "good",
            `${formatCount(counts[name])} ${name}`,
          ),
        ),
    );
  if (trouble) section.append(element("p", "alert", trouble));
  if (!findings.length) return;

  const rankOf = ({ outcome }) => outcomes.indexOf(outcome);
  const formatChange = (perMille) =>
    `${perMille > 0 ? "+" : ""}${(perMille / 10).toFixed(Math.abs(perMille) < 100 ? 1 : 0)}%`;
  const quantity = (title, key) => ({
    ...textColumn(title, key, "number"),
    show: (text) => text.replace(" us", " µs"),
    sorts: false,
  });
  const columns = [
    {
      title: "Outcome",
      value: rankOf,
      show: (_, { outcome }) => element("b", looks[outcome], outcome),
    },
    textColumn("Metric", "label"),
    quantity("Baseline", "before"),
    quantity("Now", "after"),
    numberColumn("Change", "perMille", formatChange),
    quantity("Limit", "limit"),
    numberColumn("Worst at", "worstAt", (at) => formatTime(at)),
    { value: (row) => row.remark, className: "quiet" },
  ];
  const rows = findings.sort((a, b) => rankOf(a) - rankOf(b));
  const changed = counts.worse + counts.missing + counts.better;
  const onPick = ({ worstAt }) => {
    const [wait] = waits
      .filter(({ start }) => start === worstAt)
      .sort((a, b) => b.latency - a.latency);
    view.wait = wait ?? null;
    if (worstAt !== undefined) view.focus(worstAt, wait?.end ?? worstAt + view.length / 100);
  };
  section.append(new Table(columns, rows, { shown: Math.min(changed, 8), onPick }).element);
}

function describeMeanwhile({ occupants, occupantCount }) {
  const more = occupantCount - occupants.length;
  return (
    occupants.map(({ name, time }) => `${name} ${formatDuration(time)}`).join(", ") +
    (more ? `, +${more}` : "")
  );
}

function showWaits() {
  const columns = [
    numberColumn("Latency", "latency", formatDuration),
    textColumn("Task", "name"),
    numberColumn("TID", "tid"),
    numberColumn("Prio", "prio"),
    numberColumn("CPU", "cpu"),
    numberColumn("Woken at", "start", (at) => formatTime(at)),
    numberColumn("Ran at", "end", (at) => formatTime(at)),
    {
      ...textColumn("On that CPU meanwhile", "meanwhile", "wide"),
      show: describeMeanwhile,
      sorts: false,
    },
  ];
  const onPick = (wait) => {
    view.wait = wait;
    view.focus(wait.start, wait.end);
  };
  const table = new Table(columns, [], { sortBy: columns[0], onPick });
  const section = openSection("waits");
  section.append(table.element);
  if (waits.length < trace.latency.count) {
    section.append(
      element(
        "p",
        "footnote",
        `The plot and this table hold ${formatCount(waits.length)} of ` +
          `${counted(trace.latency.count, "wait")}: the 1,000 longest, and of the rest one from each spot on the plot. ` +
          "Statistics cover them all.",
      ),
    );
  }
  view.listeners.push(() => {
    const rows = waits.filter((wait) => isInView(wait) && (view.task ?? wait.name) === wait.name);
    table.setRows(rows);
    openSection(
      "waits",
      `${formatCount(rows.length)}${view.task === null ? "" : ` of ${view.task}`} in view. Click one to zoom to it.`,
    );
    byId("all-tasks").hidden = view.task === null;
  });
  byId("all-tasks").onclick = () => pickTask(null);
}

function pickTask(name) {
  view.task = name;
  view.announce();
  byId("timeline").scrollIntoView({ block: "nearest" });
}

function showLatency(latency) {
  const left = latency.alreadyRunning;
  openSection(
    "latency",
    "From a wakeup to the switch that runs the task." +
      (left ? ` Leaves out ${counted(left, "wakeup")} of a task that was still on a CPU.` : ""),
  );
  const titles = {
    min: "Min",
    mean: "Mean",
    stddev: "Std dev",
    p50: "p50",
    p99: "p99",
    max: "Max",
  };
  const statistics = [
    numberColumn("Waits", "count", formatCount),
    ...Object.entries(titles).map(([key, title]) => numberColumn(title, key, formatDuration)),
  ];
  const groupTable = (title, { rows, count }, options) =>
    new Table(
      [textColumn(title + firstOf(rows.length, count), "key"), ...statistics],
      rows,
      options,
    ).element;
  byId("groups").append(
    groupTable("Overall", { rows: [{ ...latency, key: "all tasks" }], count: 1 }),
    groupTable("Task", latency.tasks, {
      sortBy: statistics.at(-1),
      onPick: ({ key }) => pickTask(key),
    }),
    groupTable("Priority", latency.priorities, { shown: 6 }),
  );

  const { histogram } = latency;
  const range = (from, { to }) =>
    `${from ? formatRoundDuration(from) : 0} – ${formatRoundDuration(to)}`;
  const columns = [
    numberColumn("Latency", "from", range),
    numberColumn("Waits", "count", formatCount),
    barColumn("count", histogram),
  ];
  byId("histogram").append(new Table(columns, histogram, { shown: histogram.length }).element);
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
showLosses();
if (trace.verdict) showBaseline(trace.verdict);
if (waits.length) {
  showWaits();
  showLatency(trace.latency);
}
showContents();
showTimeline();
view.announce();
