// How the trace compares with a baseline.
"use strict";

// In the order of the table, with the class that each is shown in.
const OUTCOMES = {
  worse: "bad",
  missing: "bad",
  better: "good",
  gone: "quiet",
  "within limits": "quiet",
  "not judged": "quiet",
};

// A thread's wait may count from an earlier wakeup than its dot does, so the two need only be near.
function showWorstCase({ worstAt, label }) {
  const isIt = ({ start, name }) =>
    start === worstAt || (label.endsWith(`[${name}]`) && Math.abs(start - worstAt) < 1e5);
  const [wait] = waits.filter(isIt).sort((a, b) => b.latency - a.latency);
  const pick = picks.find(({ start }) => start === worstAt);
  if (wait) view.showWait(wait);
  else if (pick) view.showPick(pick);
  else if (worstAt !== undefined) view.showAround(worstAt, worstAt + view.length / 100);
}

function causeItem({ finding, related, inTheWay }) {
  const { label, before, after, remark, worstAt } = finding;
  const parts = [
    before && after ? `${withMicro(before)} → ${withMicro(after)}` : remark,
    inTheWay && `${inTheWay} held the CPU`,
    related && counted(related, "related failure"),
  ];
  const item = element("li", "", element("b", "", label), ` ${parts.filter(Boolean).join("; ")} `);
  if (worstAt !== undefined) item.append(button("Show", () => showWorstCase(finding)));
  return item;
}

function findingTable({ findings, counts }) {
  const groupOf = ({ outcome }) => Object.keys(OUTCOMES).indexOf(outcome);
  const quantity = (title, key) => ({
    ...textColumn(title, key, "number"),
    show: withMicro,
    sorts: false,
  });
  const columns = [
    {
      ...textColumn("Outcome", "outcome"),
      show: (outcome) => element("b", OUTCOMES[outcome], outcome),
      sorts: false,
    },
    textColumn("Metric", "label"),
    quantity("Baseline", "before"),
    quantity("Now", "after"),
    numberColumn("Change", "perMille", (perMille) => formatChange(perMille / 1000)),
    quantity("Limit", "limit"),
    numberColumn("Worst at", "worstAt", (at) => formatTime(at)),
    textColumn("", "remark", "quiet"),
  ];
  const shown = Math.min(counts.worse + counts.missing + counts.better, 8);
  return new Table(columns, findings, { shown, onPick: showWorstCase, groupOf }).element;
}

function showBaseline(verdict) {
  const { baseline, trouble, counts, causes, lengthRatio } = verdict;
  const section = openSection("baseline");
  section.querySelector("h2").textContent = `Compared with ${baseline ?? "the baseline"}`;
  for (const [name, look] of Object.entries(OUTCOMES))
    if (counts[name] || name === "worse")
      section
        .querySelector(".outcomes")
        .append(
          element("span", counts[name] ? look : "good", `${formatCount(counts[name])} ${name}`),
          " ",
        );
  if (trouble) section.append(element("p", "alert", trouble));
  if (causes.length) section.append(element("ul", "causes", ...causes.map(causeItem)));
  if (verdict.findings.length) section.append(findingTable(verdict));

  const difference = formatChange(Math.abs(lengthRatio - 1)).slice(1);
  const note =
    lengthRatio >= 1.001
      ? `This capture is ${difference} longer, so the baseline's counts and total times are scaled up to match.`
      : lengthRatio <= 0.95 &&
        `This capture is ${difference} shorter than the baseline's, whose sums are not scaled.`;
  if (note) section.append(element("p", "footnote", note));
}
