// Numbers for people, and elements. Trace text only ever becomes a text node.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const formatCount = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatShare = (share) => `${Math.round(100 * share)}%`;

function formatDuration(ns) {
  const [size, unit] = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
  ].find(([at]) => ns >= at * 0.9995) ?? [1, "ns"];
  const value = ns / size;
  return `${value.toFixed(size === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
}

const formatRoundDuration = (ns) => formatDuration(ns).replace(/\.0+ /, " ");

// The trace's own clock, so that a time can be searched for in it. A double would round it.
const clockStart = BigInt(trace.start) - BigInt(trace.zero);

function formatTime(offset, decimals = 6) {
  const ns = clockStart + BigInt(Math.round(offset));
  const digits = (ns < 0n ? 0n : ns).toString().padStart(10, "0");
  return digits.slice(0, -9) + (decimals ? "." + digits.slice(-9).slice(0, decimals) : "");
}

// [0, 1, 2, 5] becomes "0–2, 5".
function formatRanges(numbers) {
  const starts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
  const ends = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
  return starts.map((start, i) => (start === ends[i] ? start : `${start}–${ends[i]}`)).join(", ");
}

function bar(share) {
  const made = element("div", "bar");
  made.style.width = share ? `max(1px, ${100 * share}%)` : "0";
  return made;
}
