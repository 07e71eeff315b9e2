// Small generated traces for the browser tests. Times are microseconds after 10 s.
export const MARKUP = "</script><xmp>";

const COMMS = { 0: "<idle>", 5: MARKUP, 6: "hog", 9: "<...>" };
const line = (us, cpu, tid, event) =>
  `${COMMS[tid] ?? "task"}-${tid} [00${cpu}] .... ${(10 + us / 1e6).toFixed(6)}: ${event}\n`;

export const wakeup = (us, cpu, waker, name, tid) =>
  line(us, cpu, waker, `sched_wakeup: comm=${name} pid=${tid} prio=120 target_cpu=00${cpu}`);

const IDLE = ["swapper", 0];
const change = (us, cpu, [prev, prevTid], state, [next, nextTid]) =>
  line(
    us,
    cpu,
    prevTid,
    `sched_switch: prev_comm=${prev} prev_pid=${prevTid} prev_prio=120 prev_state=${state} ==> next_comm=${next} next_pid=${nextTid} next_prio=120`,
  );

// In each 10 ms, app's slice waits behind hog, is preempted, and blocks until hog wakes it.
function period(start, delay) {
  const [app, hog] = [
    [MARKUP, 5],
    ["hog", 6],
  ];
  const ran = start + 100 + delay;
  const mark = (us, text) => line(us, 0, 5, `tracing_mark_write: ${text}`);
  return [
    change(start, 0, IDLE, "R", hog),
    line(start + 1, 0, 6, "cpu_idle: state=4294967295 cpu_id=0"),
    wakeup(start + 100, 0, 6, ...app),
    change(ran, 0, hog, "R", app),
    mark(ran + 10, `B|5|draw${MARKUP}`),
    mark(ran + 20, "B|5|read"),
    change(ran + 100, 0, app, "D", hog),
    wakeup(ran + 1100 + delay, 0, 6, ...app),
    change(ran + 1110 + delay, 0, hog, "S", app),
    mark(ran + 1200 + delay, "E"),
    mark(ran + 1250 + delay, "C|5|queue|3"),
    mark(ran + 1300 + delay, "E"),
    change(ran + 1400 + delay, 0, app, "S", IDLE),
    line(start + 8000, 0, 0, "cpu_idle: state=1 cpu_id=0"),
    wakeup(start + 8100, 1, 0, "", 9),
    change(start + 8105, 1, IDLE, "R", ["", 9]),
    change(start + 8200, 1, ["", 9], "S", IDLE),
  ].join("");
}

function signals(start, i) {
  const at = start + 9000;
  // CPU 1 differs from CPU 0 in one period of all.
  const khz = (cpu) => (cpu === 1 && i === 30 ? 2000000 : 500000 + 100000 * (i % 2));
  return [
    ...[0, 1].flatMap((cpu) => [
      line(at, cpu, 0, `cpu_frequency: state=${khz(cpu)} cpu_id=${cpu}`),
      line(
        at,
        cpu,
        0,
        `sched_pelt_cfs: cpu=${cpu} path=/ load=9 runnable=9 util=${100 + i} update_time=1`,
      ),
    ]),
    line(at, 1, 0, `cpu_idle: state=${i % 2 ? 4294967295 : 1} cpu_id=1`),
    line(at, 0, 0, `sched_overutilized: overutilized=${Number(i % 4 === 0)}`),
    line(at, 0, 0, `thermal_temperature: thermal_zone=<xmp> id=0 temp_prev=0 temp=${40000 + i}`),
  ].join("");
}

// The wait in period 50 is the longest by far.
export const busyTrace = (periods, delay) =>
  Array.from(
    { length: periods },
    (_, i) => period(10000 * i, i === 50 ? 3000 : delay + (i % 7)) + signals(10000 * i, i),
  ).join("");

// Protobuf, from pairs of a field's number and an integer, a string or more pairs.
function encode(fields) {
  const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
  return fields.flatMap(([number, value]) => {
    if (typeof value === "number") return [...varint(8 * number), ...varint(value)];
    const bytes = typeof value === "string" ? [...Buffer.from(value)] : encode(value);
    return [...varint(8 * number + 2), ...varint(bytes.length), ...bytes];
  });
}

// A Perfetto trace. The app's frame is allowed 16 ms and takes 30, as it is preempted for 20.
export function frameTrace() {
  const ns = (ms) => 10e9 + ms * 1e6;
  const message = (...values) => values.map((value, i) => [i + 1, value]);
  const event = (ms, tid, number, body) => [2, [...message(ns(ms), tid), [number, body]]];
  const change = (ms, [prev, prevTid], state, [next, nextTid]) =>
    event(ms, prevTid, 4, message(prev, prevTid, 120, state, next, nextTid, 120));
  const mark = (ms, text) => event(ms, 5, 3, [[2, `${text}\n`]]);
  const frame = (ms, number, body) => [
    1,
    [
      [8, ns(ms)],
      [76, [[number, body]]],
    ],
  ];
  const [app, hog] = [
    ["app", 5],
    ["hog", 6],
  ];
  const events = [
    change(0, IDLE, 0, app),
    mark(10, "B|5|doFrame 77"),
    change(15, app, 0, hog),
    change(35, hog, 1, app),
    mark(40, "E|5"),
    change(60, app, 1, IDLE),
  ];
  const APP_MISSED = 64;
  return Buffer.from(
    encode([
      [1, [[1, [[1, 0], ...events]]]],
      frame(10, 3, message(1, 77, 78, 5, "layer")),
      frame(10, 4, message(2, 77, 78, 5, "layer", 2, 0, 0, APP_MISSED)),
      frame(26, 5, message(1)),
      frame(40, 5, message(2)),
    ]),
  );
}
