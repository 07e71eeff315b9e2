// The lists of late frames and of the slowest slices.
"use strict";

// How the first thread spent the time, as a bar in the colours of the states.
function stateBar({ length, looks: [{ states }] }) {
  const parts = states.map((ns, i) => {
    const part = bar(ns && ns / length);
    part.style.background = STATES[i].colour;
    return part;
  });
  const made = element("div", "stack", ...parts);
  made.title = STATES.map(({ name }, i) => `${name} ${formatDuration(states[i])}`).join(", ");
  return made;
}

function stateColumns(rows) {
  const hasStates = ({ looks }) => looks[0]?.states.some(Boolean);
  const timeIn = (title, ...kinds) => ({
    title,
    value: (row) =>
      hasStates(row) ? kinds.reduce((sum, kind) => sum + row.looks[0].states[kind], 0) : undefined,
    show: (ns) => (ns ? formatDuration(ns) : "–"),
    className: "number",
  });
  if (!rows.some(hasStates)) return [];
  return [
    { value: (row) => (hasStates(row) ? row : undefined), show: stateBar },
    timeIn("Ran", RUNNING),
    timeIn("Waited", RUNNABLE, PREEMPTED),
    timeIn("Blocked", BLOCKED),
    timeIn("Slept", SLEEPING),
  ];
}

function pickTable(rows, columns, options) {
  const all = [
    numberColumn("Length", "length", formatDuration),
    ...columns,
    ...stateColumns(rows),
    numberColumn("From", "start", (at) => formatTime(at)),
  ];
  const table = new Table(all, rows, { onPick: (pick) => view.showPick(pick), ...options });
  view.listeners.add(() => table.picked !== view.pick && table.narrow(() => true, view.pick));
  return table.element;
}

function showFrames() {
  const { frameCount, missedCount, lateCount } = trace.picks;
  const section = openSection(
    "frames",
    `Of ${counted(frameCount, "frame")}, ${formatCount(missedCount)} missed the app's deadline and ` +
      `${formatCount(lateCount - missedCount)} had other jank${firstOf(lateFrames.length, lateCount)}.` +
      (lateCount ? " Click one to see what its threads did." : ""),
  );
  const columns = [
    numberColumn("Allowed", "expected", formatDuration),
    textColumn("Jank", "jank", "name"),
    textColumn("Layer", "name", "name"),
  ];
  if (lateCount) section.append(pickTable(lateFrames, columns));
}

function showSlices() {
  const section = openSection(
    "slices",
    `Of ${counted(trace.picks.sliceCount, "slice")}, at most five of a name. Click one to see what its thread did.`,
  );
  const columns = (owner) => [
    textColumn("Slice", "name", "name"),
    {
      title: owner,
      value: ({ looks: [look] }) => look && look.name + (look.tid === null ? "" : `-${look.tid}`),
      className: "name",
    },
  ];
  if (slowSlices.length) section.append(pickTable(slowSlices, columns("Thread")));
  if (otherSlices.length)
    section.append(
      element("h3", "", "On async and other tracks"),
      pickTable(otherSlices, [...columns("Track"), textColumn("Process", "process")], { shown: 3 }),
    );
}
