// The trace's data, unpacked. Times are nanoseconds from the start of the report.
"use strict";

const trace = JSON.parse(document.getElementById("data").textContent);
const taskName = (name) => (name.trim() ? name : "(unnamed)");
const names = trace.timeline.names.map(taskName);
const { clusters } = trace.timeline;
const NONE = -1;
const SOME_IDLE_STATE = -2;

// The trace's own clock, so that a time can be searched for in it. A double would round it.
const clockStart = BigInt(trace.start) - BigInt(trace.zero);

function formatTime(offset, decimals = 6) {
  const ns = clockStart + BigInt(Math.round(offset));
  const digits = (ns < 0n ? 0n : ns).toString().padStart(10, "0");
  return digits.slice(0, -9) + (decimals ? "." + digits.slice(-9).slice(0, decimals) : "");
}

// A lane is a list of pieces in time order. A piece is one interval, or several short ones merged.
function unpackLanes(lanes, valuesOf) {
  return lanes.map(({ owner, pieces: flat }) => {
    const pieces = [];
    for (let i = 0, end = 0; i < flat.length; i += 5) {
      const start = end + flat[i];
      end = start + flat[i + 1];
      pieces.push({ start, end, ...valuesOf(flat[i + 2], flat[i + 3], flat[i + 4]) });
    }
    return { owner, pieces };
  });
}

const shareValues = (share, label, tid) => ({ mean: share / 1000, label, tid });
const levelValues = (mean, min, max) => ({ mean, min, max });
const lanes = {
  run: unpackLanes(trace.timeline.run, shareValues),
  idle: unpackLanes(trace.timeline.idle, shareValues),
  clusterIdle: unpackLanes(trace.timeline.clusterIdle, shareValues),
  overutilized: unpackLanes(trace.timeline.overutilized, shareValues),
  lost: unpackLanes(trace.timeline.lost, shareValues),
  frequency: unpackLanes(trace.timeline.frequency, levelValues),
  util: unpackLanes(trace.timeline.util, levelValues),
  capacity: unpackLanes(trace.timeline.capacity, levelValues),
  temperature: unpackLanes(trace.timeline.temperature, levelValues),
  eventRate: unpackLanes(trace.timeline.eventRate, levelValues),
};

function unpackWaits({ points: packed, names: own }, preempted) {
  const tasks = own.map(taskName);
  let end = 0;
  return packed.map(([step, latency, who, tid, prio, cpu, unfinished, occupantCount, ...held]) => {
    end += step;
    const [name, wokenAs] = Array.isArray(who) ? who : [who];
    const occupants = [];
    for (let i = 0; i < held.length; i += 2)
      occupants.push({ name: held[i] === NONE ? "idle" : tasks[held[i]], time: held[i + 1] });
    return {
      start: end - latency,
      end,
      latency,
      name: tasks[name],
      wokenAs: tasks[wokenAs],
      tid,
      prio: prio ?? undefined,
      cpu: cpu ?? undefined,
      preempted,
      unfinished,
      occupantCount,
      occupants: occupantCount === undefined ? null : occupants,
    };
  });
}

const wakeups = unpackWaits(trace.wakeups, false);
const preemptions = unpackWaits(trace.preemptions, true);
const waits = [...wakeups, ...preemptions];

// A pick is a slice or a frame that a table lists. It has a look at each of its threads.
const unpackPicks = (list) => list.map((pick) => ({ ...pick, end: pick.start + pick.length }));
const lateFrames = unpackPicks(trace.picks.frames);
const slowSlices = unpackPicks(trace.picks.slices);
const otherSlices = unpackPicks(trace.picks.otherSlices);
const picks = [...lateFrames, ...slowSlices, ...otherSlices];

// The level is a slice's depth, or the kind of a state.
function unpackDetails(packed) {
  const texts = trace.details.names;
  let start = 0;
  return packed.map(([owner, step, length, level, name, cpu, ioWait, otherTid, other]) => {
    start += step;
    const state = { cpu, ioWait, otherTid, otherName: texts[other] };
    return { owner, start, end: start + length, level, name: texts[name], ...state };
  });
}

const threadSlices = unpackDetails(trace.details.slices);
const threadStates = unpackDetails(trace.details.states);

function piecesBetween({ pieces }, from, to) {
  const firstWhere = (test) => {
    let [low, high] = [0, pieces.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (test(pieces[middle])) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return pieces.slice(
    firstWhere((piece) => piece.end >= from),
    firstWhere((piece) => piece.start > to),
  );
}

// The mean, extremes and most common label from one time to another, or null if nothing is known.
function summarize(lane, from, to) {
  const summary = { min: Infinity, max: -Infinity, label: NONE };
  const weights = new Map([[NONE, 0]]);
  let [known, sum, moment] = [0, 0, null];
  for (const piece of piecesBetween(lane, from, to)) {
    const overlap = Math.min(piece.end, to) - Math.max(piece.start, from);
    if (overlap === 0 && piece.end > piece.start) continue;
    moment = piece.mean;
    known += overlap;
    sum += overlap * piece.mean;
    summary.min = Math.min(summary.min, piece.min ?? piece.mean);
    summary.max = Math.max(summary.max, piece.max ?? piece.mean);
    if ((piece.label ?? NONE) === NONE) continue;
    weights.set(piece.label, (weights.get(piece.label) ?? 0) + overlap * piece.mean);
    if (weights.get(piece.label) > weights.get(summary.label)) summary.label = piece.label;
  }
  summary.mean = known ? sum / known : moment;
  return moment === null ? null : summary;
}

// The same over several lanes together, without a label.
function summarizeAll(members, from, to) {
  const parts = members.map((lane) => summarize(lane, from, to)).filter(Boolean);
  if (!parts.length) return null;
  return {
    min: Math.min(...parts.map(({ min }) => min)),
    mean: parts.reduce((sum, { mean }) => sum + mean, 0) / parts.length,
    max: Math.max(...parts.map(({ max }) => max)),
  };
}

// What valueOf(from, to) gives for each of some equal steps.
function sample(from, to, steps, valueOf) {
  const edge = (i) => (i === steps ? to : from + ((to - from) * i) / steps);
  return Array.from({ length: steps }, (_, i) => valueOf(edge(i), edge(i + 1)));
}
