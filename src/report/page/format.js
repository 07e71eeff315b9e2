// Numbers for people.
"use strict";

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

// The library spells microseconds in ASCII.
const withMicro = (text) => text.replace(" us", " µs");

const formatChange = (share) =>
  `${share > 0 ? "+" : ""}${(100 * share).toFixed(Math.abs(share) < 0.1 ? 1 : 0)}%`;

const firstOf = (shown, count) =>
  shown < count ? ` (the first ${formatCount(shown)} of ${formatCount(count)})` : "";

// [0, 1, 2, 5] becomes "0–2, 5".
function formatRanges(numbers) {
  const starts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
  const ends = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
  return starts.map((start, i) => (start === ends[i] ? start : `${start}–${ends[i]}`)).join(", ");
}
