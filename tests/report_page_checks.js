// Put first in a report by test_report_page.sh. Uses the page as a reader would, then leaves what
// it found in the title.
"use strict";

{
  const problems = [];
  addEventListener("error", (event) => problems.push(event.message));
  addEventListener("securitypolicyviolation", (event) =>
    problems.push(`fetched ${event.blockedURI}`),
  );
  console.warn = console.error = (message) => problems.push(String(message));

  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector).textContent;
  const expect = (holds, what) => holds || problems.push(what);

  const isDrawn = (chart) =>
    [...chart.querySelectorAll("canvas")].some((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some(
        (alpha, i) => i % 4 === 3 && alpha > 128 && Math.min(...data.slice(i - 3, i)) < 160,
      );
    });

  const mouse = (chart, type, share, extra = {}) => {
    const { left, top, width, height } = chart.getBoundingClientRect();
    const place = {
      clientX: left + share * width,
      clientY: top + height / 3,
      bubbles: true,
      ...extra,
    };
    chart
      .querySelectorAll("canvas")[1]
      .dispatchEvent(new (type === "wheel" ? WheelEvent : MouseEvent)(type, place));
  };

  const drag = async (chart, from, to, extra) => {
    mouse(chart, "mousedown", from, extra);
    mouse(chart, "mousemove", to, extra);
    mouse(chart, "mouseup", to, extra);
    await Promise.resolve();
  };

  const checkChart = async (chart) => {
    const whole = text("#view");
    mouse(chart, "mousemove", 0.5);
    expect(!document.querySelector("#tooltip").hidden, "no tooltip");
    if (trace.length < 1000) return;
    await drag(chart, 0.4, 0.6);
    const zoomed = text("#view");
    expect(zoomed !== whole, "dragging does not zoom");
    await drag(chart, 0.5, 0.3, { shiftKey: true });
    const panned = text("#view");
    expect(panned !== zoomed, "dragging with Shift does not pan");
    mouse(chart, "wheel", 0.5, { ctrlKey: true, deltaY: -100 });
    expect(text("#view") !== panned, "the wheel does not zoom");
    mouse(chart, "dblclick", 0.5);
    expect(text("#view") === whole, "a double click does not show all");
  };

  const checkWaits = () => {
    const first = () => text("#waits td");
    expect(first() === all("#facts dd").at(-1).textContent, "the longest wait is not first");
    document.querySelector("#waits th button").click();
    expect(
      first() === formatDuration(trace.latency.min),
      "sorting does not put the shortest first",
    );
    document.querySelector("#waits tbody tr").click();
    expect(!document.querySelector("#reset").disabled, "clicking a wait does not zoom");
  };

  addEventListener("load", async () => {
    try {
      all(".chart").forEach((chart, i) => expect(isDrawn(chart), `chart ${i} is blank`));
      expect(!/NaN|undefined|Infinity|\[object/.test(text("main")), "a value is missing");
      expect(!document.querySelector("xmp"), "trace text became markup");
      for (const chart of all(".chart")) await checkChart(chart);
      if (!document.querySelector("#waits").hidden) checkWaits();
      all("button, tr[tabindex]")
        .slice(0, 80)
        .forEach((control) => control.click());
    } catch (error) {
      problems.push(error.message);
    }
    const parts = all("section:not([hidden]) h2, .caption h3").map(
      (heading) => heading.textContent,
    );
    document.title = problems.length ? `FAILED: ${problems.join("; ")}` : parts.join("; ");
  });
}
