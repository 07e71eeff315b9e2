// The page for a comparison: for each metric, a dot for each run, old beside new.
"use strict";

const comparison = JSON.parse(byId("data").textContent);
const SIDES = ["old", "new"];
const LOOKS = { worse: "bad", better: "good", same: "quiet" };

// A value is [number, text], or null where a run lacks the metric.
const textOf = (value) => (value ? withMicro(value[1]) : "none");

// As a share of the old mean, unless that is 0.
function describeDifference({ old }, [number, text]) {
  if (old.mean?.[0]) return formatChange(number / Math.abs(old.mean[0]));
  return (number > 0 ? "+" : "") + withMicro(text);
}

function placed(className, across, up, ...children) {
  const made = element("div", className, ...children);
  Object.assign(made.style, { left: `${100 * across}%`, bottom: `${100 * up}%` });
  return made;
}

function dotPlot(change) {
  const values = SIDES.flatMap((side) => change[side].runs)
    .filter(Boolean)
    .sort((a, b) => a[0] - b[0]);
  if (!values.length) return "";
  const [least, most] = [values[0], values.at(-1)];
  const heightOf = ([number]) =>
    most[0] > least[0] ? (number - least[0]) / (most[0] - least[0]) : 0.5;
  const plot = element("div", "plot");
  for (const end of most[0] > least[0] ? [least, most] : [least])
    plot.append(placed("level", 0, heightOf(end), element("span", "quiet", textOf(end))));
  SIDES.forEach((side, column) => {
    const { runs, mean } = change[side];
    const middle = 0.25 + column / 2;
    if (mean) plot.append(placed(`mean ${side}`, middle, heightOf(mean)));
    runs.forEach((value, i) => {
      if (!value) return;
      const dot = placed(
        `dot ${side}`,
        middle + 0.36 * ((i + 0.5) / runs.length - 0.5),
        heightOf(value),
      );
      const text = `${comparison[side].names[i] || `${side} run ${i + 1}`}: ${textOf(value)}`;
      dot.setAttribute("role", "img");
      dot.setAttribute("aria-label", text);
      dot.onpointerenter = (event) => showTooltip(event, [text]);
      dot.onpointerleave = ({ pointerType }) => (byId("tooltip").hidden = pointerType !== "touch");
      plot.append(dot);
    });
  });
  return plot;
}

function card(change) {
  const { label, verdict, low, high, p, old } = change;
  const isShare = old.mean?.[0] && change.new.mean;
  const size = isShare ? describeDifference(change, [change.new.mean[0] - old.mean[0]]) : "";
  const figures = [
    low && high && `95%: ${describeDifference(change, low)} to ${describeDifference(change, high)}`,
    p !== null &&
      (p < 0.001 ? "p < 0.001" : `p = ${(Math.ceil(1000 * p - 1e-9) / 1000).toFixed(3)}`),
  ];
  const sideLabel = (side) => {
    const lacking = change[side].runs.filter((value) => !value).length;
    const absent = lacking && change[side].mean ? ` (not in ${counted(lacking, "run")})` : "";
    return element("span", "", `${side} `, element("b", "", textOf(change[side].mean)), absent);
  };
  return element(
    "article",
    `card ${verdict}`,
    element("h3", "", label),
    element(
      "p",
      "quiet",
      element("b", LOOKS[verdict], `${size} `),
      figures.filter(Boolean).join(", "),
    ),
    dotPlot(change),
    element("p", "sides", ...SIDES.map(sideLabel)),
  );
}

const cards = (changes) => element("div", "cards", ...changes.map(card));

// Its cards are made when it is first opened.
function folded(summary, changes) {
  const details = element("details", "", element("summary", "", summary));
  details.addEventListener("toggle", () => details.append(cards(changes)), { once: true });
  return details;
}

function showChanges(verdict) {
  const count = comparison.counts[verdict];
  if (!count) return;
  const changes = comparison.changes.filter((change) => change.verdict === verdict);
  const section = openSection(verdict, counted(count, "metric") + firstOf(changes.length, count));
  const leading = changes.filter(({ leads }) => leads);
  const rest = changes.filter(({ leads }) => !leads);
  if (leading.length) section.append(cards(leading));
  const summary =
    verdict === "same"
      ? "Show their runs"
      : `${formatCount(rest.length)} that other changes explain`;
  if (rest.length) section.append(folded(summary, rest));
}

function showComparison() {
  const { counts, trouble, lengthRatio } = comparison;
  showHeader(
    comparison,
    "Each dot is a run, and each line a mean. Each axis spans only its runs.",
    [
      ["Old runs", formatCount(comparison.old.count)],
      ["New runs", formatCount(comparison.new.count)],
      ["Worse", formatCount(counts.worse), counts.worse ? "bad" : ""],
      ["Better", formatCount(counts.better), counts.better ? "good" : ""],
      ["No change shown", formatCount(counts.same)],
    ],
  );
  if (trouble) addBanner("alert", "Not judged:", trouble);
  else if (!counts.worse && !counts.better)
    addBanner("notice", "Nothing changed.", "No metric moved by more than these runs vary.");
  if (Math.abs(lengthRatio - 1) >= 0.05)
    addBanner(
      "notice",
      `The new runs are ${formatShare(Math.abs(lengthRatio - 1))} ${lengthRatio > 1 ? "longer" : "shorter"}.`,
      "A sum counts only if it changed per second too.",
    );
  Object.keys(LOOKS).forEach(showChanges);
  for (const side of SIDES) {
    const { names, count } = comparison[side];
    const lead = element("b", "", `${side}${firstOf(names.length, count)}: `);
    byId("runs").append(element("p", "", lead, names.filter(Boolean).join(", ")));
  }
  addEventListener("scroll", () => (byId("tooltip").hidden = true));
}

showComparison();
