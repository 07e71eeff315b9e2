// The list of waits for a CPU, and their statistics.
"use strict";

function showWaits() {
  const columns = [
    numberColumn(
      "Waited",
      "latency",
      (ns, { unfinished }) => (unfinished ? "≥ " : "") + formatDuration(ns),
    ),
    textColumn("Task", "name"),
    { title: "After", value: (wait) => describeCause(wait, ["preemption", "wakeup"]) },
    numberColumn("TID", "tid"),
    numberColumn("Prio", "prio"),
    numberColumn("CPU", "cpu"),
    numberColumn("From", "start", (at) => formatTime(at)),
    numberColumn("Ran at", "end", (at, { unfinished }) =>
      unfinished ? "not yet" : formatTime(at),
    ),
    { title: "On that CPU meanwhile", value: describeMeanwhile, className: "wide", sorts: false },
  ];
  const table = new Table(columns, waits, {
    sortBy: columns[0],
    onPick: (wait) => view.showWait(wait),
  });
  const section = openSection("waits");
  section.append(table.element);
  const count = (trace.latency?.count ?? 0) + (trace.latency?.preemption.count ?? 0);
  if (waits.length < count) {
    const note =
      `The plots and this table hold ${formatCount(waits.length)} of ${counted(count, "wait")}: ` +
      "the 1,000 longest of each kind, each listed task's worst, and one from each spot on a plot. " +
      "Statistics cover them all.";
    section.append(element("p", "footnote", note));
  }
  view.listeners.add(() => {
    table.narrow((wait) => isInView(wait) && isOfPickedTask(wait), view.wait);
    const whose = view.task === null ? "" : ` of ${view.task}`;
    openSection(
      "waits",
      `${formatCount(table.rows.length)}${whose} in view. Click one to zoom to it.`,
    );
    byId("all-tasks").hidden = view.task === null;
  });
  byId("all-tasks").onclick = () => {
    view.showTask(null);
    table.body.firstChild?.focus({ preventScroll: true });
  };
}

const STATISTICS = [
  numberColumn("Waits", "count", formatCount),
  ...Object.entries({
    min: "Min",
    mean: "Mean",
    stddev: "Std dev",
    p50: "p50",
    p99: "p99",
    max: "Max",
  }).map(([key, title]) => numberColumn(title, key, formatDuration)),
];

function groupTable(title, { rows, count }, options) {
  const columns = [textColumn(title + firstOf(rows.length, count), "key"), ...STATISTICS];
  return new Table(columns, rows, options).element;
}

// The statistics of all tasks together, then of each.
function taskTables({ tasks, ...overall }) {
  const rows = tasks.rows.map((row) => ({ ...row, key: taskName(row.key) }));
  return [
    groupTable("Overall", { rows: [{ ...overall, key: "all tasks" }], count: 1 }),
    groupTable(
      "Task",
      { ...tasks, rows },
      { sortBy: STATISTICS.at(-1), onPick: ({ key }) => view.showTask(key) },
    ),
  ];
}

function showLatency(latency) {
  const { alreadyRunning, histogram, priorities } = latency;
  const leftOut = alreadyRunning
    ? ` Leaves out ${counted(alreadyRunning, "wakeup")} of a task that was still on a CPU.`
    : "";
  openSection("latency", `From a wakeup to the switch that runs the task.${leftOut}`);
  byId("groups").append(...taskTables(latency), groupTable("Priority", priorities, { shown: 6 }));

  const range = (from, { to }) =>
    `${from ? formatRoundDuration(from) : 0} – ${formatRoundDuration(to)}`;
  const columns = [
    numberColumn("Latency", "from", range),
    numberColumn("Waits", "count", formatCount),
    barColumn("count", histogram),
  ];
  byId("histogram").append(new Table(columns, histogram, { shown: histogram.length }).element);
}

function showPreemption(preemption) {
  const summary = "From losing a CPU while still runnable to getting one back.";
  openSection("preemption", summary).append(...taskTables(preemption));
}
