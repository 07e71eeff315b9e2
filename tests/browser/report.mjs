// Uses the report's pages as a reader would. Functions given to tab.run() execute in the page.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Tab } from "./chromium.mjs";
import { MARKUP, busyTrace, frameTrace, wakeup } from "./traces.mjs";

const SHIFT = 8;
const CTRL = 2;
const CHART = "#fixed .chart";
const ROW = "#waits tbody tr";

function report(name, contents, options = "") {
  writeFileSync(name, contents);
  execSync(`tracetab report ${name} ${options} -o ${name}.html`, { stdio: "pipe" });
  return `${name}.html`;
}

const busy = report("busy", busyTrace(300, 20), "--cluster 0-1");
const tab = await Tab.open("profile");
const width = () => tab.run(() => view.to - view.from);
const isWhole = () => tab.run(() => view.isWhole);
const hasNoSideScroll = () =>
  tab.run(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth);

const isOnScreen = (selector) =>
  tab.run((one) => {
    const { top, bottom } = document.querySelector(one).getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  }, selector);

// The titles of panels with nothing in colour on them.
const blankPanels = () =>
  tab.run(() =>
    [...document.querySelectorAll(".panel")]
      .filter((panel) => {
        const canvas = panel.querySelector("canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return !data.some(
          (red, i) => i % 4 === 0 && data[i + 3] > 128 && Math.abs(red - data[i + 2]) > 40,
        );
      })
      .map((panel) => panel.querySelector("h3").textContent),
  );

// Whatever a test does, the page must raise no error, lack no value and take no text for markup.
const check = (name, body) =>
  test(name, async () => {
    await body();
    assert.deepEqual(tab.problems.splice(0), []);
    assert.doesNotMatch(await tab.text("main"), /NaN|undefined|null|Infinity|\[object/);
    assert.deepEqual(await tab.texts("xmp"), []);
  });

await check("each panel and section is there", async () => {
  await tab.load(busy);
  assert.equal(
    (await tab.texts(".caption h3")).join("; "),
    "Wakeup latency; Preemption; CPU busy; Utilisation; Overutilized; CPU idle; Cluster idle; Frequency; Temperature; Events per second",
  );
  assert.deepEqual(await blankPanels(), ["Events per second"]); // it is grey
  assert.equal(
    (await tab.texts("section:not([hidden]) h2")).join("; "),
    "Timeline; Slowest slices; Waits for a CPU; Wakeup latency; Preemption; Clusters; What the trace holds",
  );
  assert.match(await tab.text("#contents tbody tr"), /^slice600/m);
  assert.match(await tab.text("#contents tbody tr"), /^counter300/m);
  assert.match(await tab.text("#clusters tbody"), /^0–1.*2000 MHz$/);
});

await check("CPUs whose frequencies differ only briefly get a line each", async () => {
  assert.match(await tab.text(".caption"), /^FrequencyCPU 0CPU 1$/m);
});

await check("the mouse zooms and pans, and only sideways", async () => {
  const strips = "#fixed .panel:nth-child(3) .chart";
  await tab.drag(await tab.pointIn(strips, 0.5, 0.05), await tab.pointIn(strips, 0.501, 0.6));
  assert.match(await tab.text(strips), /CPU 0.*CPU 1/);
  assert.ok(await isWhole());

  const [left, right] = [await tab.pointIn(CHART, 0.4), await tab.pointIn(CHART, 0.6)];
  await tab.drag(left, right);
  const [from, zoomed] = [await tab.run(() => view.from), await width()];
  assert.ok(zoomed > 0.6e9 && zoomed < 0.7e9);
  await tab.drag(right, left, { modifiers: SHIFT });
  assert.ok((await tab.run(() => view.from)) > from);
  assert.equal(await width(), zoomed);
  await tab.mouse("mouseWheel", left, { modifiers: CTRL, deltaX: 0, deltaY: -100 });
  await tab.until(() => view.to - view.from < 0.6e9);
  await tab.click(left, { clickCount: 2 });
  assert.ok(await isWhole());
});

await check("keys zoom and pan a chart", async () => {
  await tab.run((chart) => document.querySelector(chart).focus(), CHART);
  await tab.press("+");
  const from = await tab.run(() => view.from);
  await tab.press("ArrowRight");
  assert.ok(from > 0 && (await tab.run(() => view.from)) > from);
  await tab.press("0");
  assert.ok(await isWhole());
  await tab.press("Enter");
  assert.match(await tab.text("#picked"), /waited 3.00 ms/);
  await tab.press("Escape");
});

await check("an outlier's dot can be clicked", async () => {
  await tab.pointIn(CHART);
  const dot = await tab.run((chart) => {
    const canvas = document.querySelector(`${chart} canvas`);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const topRed = data.findIndex((red, i) => i % 4 === 0 && red - data[i + 2] > 100) / 4;
    const { left, top } = canvas.getBoundingClientRect();
    return { x: left + (topRed % canvas.width), y: top + topRed / canvas.width };
  }, CHART);
  await tab.click(dot);
  assert.match(await tab.text("#picked"), /waited 3.00 ms for CPU 0.*meanwhile: hog 3.00 ms/);
  await tab.click("#reset");
});

await check("every wait tells what ran meanwhile, and a long table is paged", async () => {
  await tab.click("#waits th button"); // the shortest first
  await tab.click("#waits .pager button");
  await tab.click("#waits .pager button:nth-child(3)");
  assert.equal(await tab.text("#waits .pager span"), "51 to 100 of 1,200");
  assert.deepEqual(await tab.texts("#waits td:last-child"), Array(50).fill("idle 5.00 µs"));
});

await check("Enter on a wait shows its marker and keeps the focus", async () => {
  await tab.load(busy, { height: 500 });
  await tab.run((row) => document.querySelector(row).focus(), ROW);
  await tab.press("Enter");
  assert.ok(await isOnScreen(CHART));
  assert.ok(await tab.run(() => document.activeElement.matches("#waits tr.picked")));
});

await check("a reload keeps the zoom and the pick", async () => {
  const before = await tab.text("#view, #picked");
  await tab.until(() => location.hash.includes("wait="));
  await tab.reload();
  assert.equal(await tab.text("#view, #picked"), before);
  await tab.run(() => (location.hash = "from=x&to=5&wait=99999&pick=-1"));
  await tab.until(() => view.isWhole && !view.wait);
});

await check("a picked task is named on the chart, even one with no name", async () => {
  await tab.click("#groups tr[tabindex]:last-child");
  assert.match(await tab.text(".caption"), /^Wakeup latency\(unnamed\)other tasks$/m);
  assert.match(await tab.text("#waits .heading"), /300 of \(unnamed\) in view/);
  await tab.click("#all-tasks");
});

await check("a slice shows its nested slices, and on whom it blocked", async () => {
  await tab.click("#slices tbody tr");
  assert.equal(await tab.text("#picked"), `draw${MARKUP} took 4.29 ms, from 10.503110 s.`);
  assert.match(await tab.text("#threads .caption"), /running 280 µs.*blocked 4.00 ms/);
  assert.match(await tab.text("#threads .remark"), /4.00 ms blocked, until woken by hog-6/);
  assert.ok(await isOnScreen("#threads .chart"));
  await tab.mouse("mouseMoved", await tab.pointIn("#threads .chart", 0.5, 0.55));
  assert.match(await tab.text("#tooltip"), /\nread\n4.18 ms$/);
});

await check("a late frame shows whom its thread waited behind", async () => {
  await tab.load(report("frames", frameTrace()));
  assert.match(await tab.text("#frames tbody"), /^30.0 ms16.0 msapp missed deadline/);
  await tab.click("#frames tbody tr");
  assert.equal(await tab.text("#threads .remark"), "Off the CPU: 20.0 ms waiting behind hog-6.");
  assert.match(await tab.text("#threads .chart"), /statedepth 0/);
  assert.deepEqual(await blankPanels(), ["Events per second"]);
});

await check("a phone has no side scroll, and fingers scroll, zoom and pan", async () => {
  await tab.load(busy, { width: 390, height: 700 });
  assert.ok(await hasNoSideScroll());
  const { x, y } = await tab.pointIn(CHART, 0.6);
  const at = (across, down = 0, id = 0) => ({ x: x + across, y: y + down, id });
  await tab.touch([at(-20), at(20, 0, 1)], [at(-50), at(50, 0, 1)], [at(-80), at(80, 0, 1)]);
  const [from, zoomed] = [await tab.run(() => view.from), await width()];
  assert.ok(zoomed < 1.5e9);
  await tab.touch([at(60)], [at(20)], [at(-60)]);
  assert.ok((await tab.run(() => view.from)) > from);
  await tab.touch([at(0)], [at(1, -40)], [at(2, -120)]);
  await tab.until(() => scrollY > 50);
  assert.equal(await width(), zoomed);

  const box = await tab.run(() => {
    showTooltip({ clientX: 200, clientY: 690 }, ["wide ".repeat(40)]);
    return byId("tooltip").getBoundingClientRect().toJSON();
  });
  assert.ok(box.left >= 0 && box.right <= 390 && box.bottom <= 700);
});

await check("the theme follows the system's", async () => {
  await tab.setTheme("dark");
  assert.equal(
    await tab.run(() => getComputedStyle(document.body).backgroundColor),
    "rgb(18, 21, 26)",
  );
});

await check("regressions stay in sight however the baseline's table is sorted", async () => {
  writeFileSync("good", busyTrace(60, 20));
  // The last column is the tolerance, which would be wide for a single run.
  execSync("tracetab metrics good | sed '2,$s/[^,]*$/0/' > baseline.csv", { stdio: "pipe" });
  const worse = `${busyTrace(120, 900)}CPU:1 [LOST 9 EVENTS]\n<xmp>\n${wakeup(1.2e6, 1, 0, "x", 3)}`;
  await tab.load(report("worse", worse, "--baseline baseline.csv"));
  assert.match(await tab.text("#baseline .footnote"), /100% longer.*scaled/);
  assert.match(await tab.text("#alerts"), /9 events went missing.*1 line could not be read/);
  assert.notDeepEqual(await tab.texts(".causes li"), []);
  const outcomes = await tab.texts("#baseline td:first-child");
  assert.equal(outcomes[0], "worse");
  for (let i = 0; i < 2; i++) {
    await tab.click("#baseline th:nth-child(5) button");
    assert.deepEqual(await tab.texts("#baseline td:first-child"), outcomes);
  }
});

await check("a page with little on it says why", async () => {
  const woken = wakeup(0, 0, 1, "a", 3) + busyTrace(1, 20).split("\n")[0];
  const cases = [
    ["# tracer: nop\n", "", /has no events/],
    [busyTrace(1, 20), "--window 0.003:0.004", /No event falls in this window/],
    [`${woken}\n`, "", /No task was woken and then got a CPU/],
    [woken, "", /may be cut short/],
    ["a-1 [000] .... 1.000000: my_event: a=1\n", "", /needs the events sched_switch/],
  ];
  for (const [contents, options, reason] of cases) {
    await tab.load(report("little", contents, options));
    assert.match(await tab.text("#alerts"), reason);
  }
});

await check("a comparison shows each run as a dot", async () => {
  const runs = "testdata/captured/board";
  execSync(`tracetab compare ${runs}/old ${runs}/new --html compare.html || [ $? = 1 ]`, {
    stdio: "pipe",
  });
  await tab.load("compare.html", { width: 390 });
  assert.ok(await hasNoSideScroll());
  assert.match((await tab.texts("#worse h3"))[0], /\[audio\]/);
  const tops = (side) =>
    tab.run(
      (dots) => [...document.querySelectorAll(dots)].map((dot) => dot.offsetTop),
      `#worse > .cards > .card:first-child .dot.${side}`,
    );
  const [old, now] = [await tops("old"), await tops("new")];
  assert.deepEqual([old.length, now.length], [5, 5]);
  assert.ok(Math.max(...now) < Math.min(...old));
  await tab.mouse("mouseMoved", await tab.pointIn("#worse .dot.new"));
  assert.match(await tab.text("#tooltip"), /^outranked-1.txt.xz: .* [mµ]s$/);
  await tab.click("#same summary");
  await tab.until(() => document.querySelector("#same .dot") !== null);
});

await tab.close();
