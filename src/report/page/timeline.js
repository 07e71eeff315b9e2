// The timeline: which panels it has, and the words around them.
"use strict";

function timelineNotes(absent) {
  const { grain, lanesLeftOut, strays } = trace.timeline;
  return [
    trace.zero === "0"
      ? "Times are seconds on the trace's clock."
      : "Times are seconds from the first event.",
    strays &&
      `The axis and the length leave out ${counted(strays, "event")} far from all the rest.`,
    lanes.run.length + lanes.idle.length && "A strip is blank where its CPU's state is not known.",
    lanes.lost.length && "Red shading marks where events were lost.",
    grain &&
      `Intervals that fit within ${formatDuration(grain)} are merged; --window gives more detail.`,
    trace.details.thinned &&
      "A picked thread's shortest slices and states are not drawn, but its totals are exact.",
    lanesLeftOut && "Only the first 256 CPUs and thermal zones are drawn.",
    absent.length && `For more panels, enable ${absent.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function showHeading() {
  byId("view").textContent =
    `${formatTime(view.from)} to ${formatTime(view.to)} (${formatDuration(view.to - view.from)})`;
  byId("reset").setAttribute("aria-disabled", view.isWhole && !view.wait && !view.pick);
  byId("picked").textContent = view.wait
    ? describeWait(view.wait).join("; ")
    : view.pick
      ? describePick(view.pick)
      : "";
}

function showTimeline() {
  // What a panel draws, how to make it, and the event to enable if there is nothing.
  const kinds = [
    [lateFrames.filter(isOnAxis), framePanel],
    [lanes.run.length ? [] : slowSlices.filter(isOnAxis), slicePanel], // for want of CPUs to show
    [wakeups, wakeupPanel, !trace.latency && "sched_wakeup"],
    [preemptions, preemptionPanel],
    [lanes.run, activityPanel, "sched_switch"],
    [lanes.util, utilisationPanels],
    [lanes.overutilized, overutilizedPanel],
    [lanes.idle, cpuIdlePanel, "cpu_idle"],
    [lanes.clusterIdle, clusterIdlePanel],
    [lanes.frequency, frequencyPanel, "cpu_frequency"],
    [lanes.temperature, temperaturePanel, "thermal_temperature"],
    [lanes.eventRate, eventRatePanel],
  ];
  const specs = kinds.filter(([data]) => data.length).flatMap(([, make]) => make());
  if (!specs.length && !picks.length) return;
  byId("timeline").hidden = false;
  followPicks();
  specs.forEach((spec, i) => addPanel(byId("fixed"), spec, i === 0 || i === specs.length - 1));
  const absent = kinds.filter(([data, , event]) => !data.length && event);
  byId("timeline-notes").textContent = timelineNotes(absent.map(([, , event]) => event));

  view.listeners.add(showHeading);
  byId("reset").onclick = () => view.reset();
  byId("zoom-in").onclick = () => view.scale(1 / 2);
  byId("zoom-out").onclick = () => view.scale(2);
  addEventListener("scroll", hideHover);
  addEventListener("resize", () => view.announce());
  matchMedia("(prefers-color-scheme: dark)").onchange = () => view.announce();
}
