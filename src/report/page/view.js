// What the reader is looking at. The page's address keeps it, so a reload or a link does too.
"use strict";

const view = {
  length: Math.max(trace.length, 1),
  from: 0,
  to: Math.max(trace.length, 1),
  task: null, // the name whose waits and runs are picked out
  wait: null, // the wait that was clicked
  pick: null, // the slice or frame that was clicked
  listeners: new Set(),

  get isWhole() {
    return this.to - this.from >= this.length;
  },

  show(from, to) {
    const width = Math.min(Math.max(Math.round(to - from), 100), this.length);
    this.from = Math.min(Math.max(Math.round(from), 0), this.length - width);
    this.to = this.from + width;
    this.announce();
  },

  announce() {
    for (const listener of this.listeners) listener();
  },

  pan(ns) {
    this.show(this.from + ns, this.to + ns);
  },

  scale(factor, around = (this.from + this.to) / 2) {
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  },

  reset() {
    this.wait = this.pick = null;
    this.show(0, this.length);
  },

  // The panels that mark a pick come first, so the top of the timeline is what must be seen.
  reveal() {
    const { top } = byId("timeline").getBoundingClientRect();
    if (top < 0 || top > innerHeight / 4) byId("timeline").scrollIntoView();
  },

  showAround(from, to) {
    const margin = Math.max(to - from, 2 * trace.timeline.grain, 5000);
    this.show(from - margin, to + margin);
    this.reveal();
  },

  showWait(wait) {
    Object.assign(this, { wait, pick: null });
    this.showAround(wait.start, wait.end);
  },

  showPick(pick) {
    Object.assign(this, { pick, wait: null });
    const margin = pick.looks[0]?.margin ?? pick.length;
    if (isOnAxis(pick)) this.show(pick.start - margin, pick.end + margin);
    else this.show(0, this.length);
    this.reveal();
  },

  showTask(task) {
    Object.assign(this, { task, wait: null, pick: null });
    if (task === null) return this.announce();
    this.show(0, this.length);
    this.reveal();
  },
};

const isInView = ({ start, end }) => end >= view.from && start <= view.to;
const isOnAxis = ({ start, end }) => end >= 0 && start <= view.length;

// As in "#from=1200&to=5000&task=audio".
function viewAddress() {
  const parts = new URLSearchParams(view.isWhole ? {} : { from: view.from, to: view.to });
  if (view.task !== null) parts.set("task", view.task);
  if (view.wait) parts.set("wait", waits.indexOf(view.wait));
  if (view.pick) parts.set("pick", picks.indexOf(view.pick));
  return `#${parts}`;
}

function showAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const number = (key) => Number.parseInt(parts.get(key), 10);
  view.task = parts.get("task");
  view.wait = waits[number("wait")] ?? null;
  view.pick = picks[number("pick")] ?? null;
  if (Number.isFinite(number("to") - number("from"))) view.show(number("from"), number("to"));
  else view.show(0, view.length);
}

function followAddress() {
  showAddress();
  addEventListener("hashchange", showAddress);
  // Browsers limit how often the address may change, and a drag would pass that.
  let timer;
  view.listeners.add(() => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", viewAddress()), 100);
  });
}
