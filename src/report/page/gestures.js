// What the mouse, fingers and keys do on a chart.
"use strict";

const DRAG_PIXELS = 5; // a shorter move is a click

const CHART_KEYS = {
  ArrowLeft: () => view.pan((view.from - view.to) / 5),
  ArrowRight: () => view.pan((view.to - view.from) / 5),
  "+": () => view.scale(1 / 2),
  "=": () => view.scale(1 / 2),
  "-": () => view.scale(2),
  0: () => view.reset(),
  Escape: () => view.reset(),
};

// Marks a stretch across all panels, from one clientX to another.
function placeOverlay(id, fromX, toX) {
  const overlay = byId(id);
  overlay.hidden = false;
  overlay.style.left = `${Math.min(fromX, toX) - byId("panels").getBoundingClientRect().left}px`;
  overlay.style.width = `${Math.abs(toX - fromX)}px`;
}

function hideHover() {
  byId("tooltip").hidden = byId("cursor").hidden = true;
}

// Only sideways movement counts. The style sheet leaves a swipe up or down to the browser.
function listenToChart(chart, graph, spec) {
  const pointOf = ({ clientX, clientY }) => {
    const box = chart.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top];
    return { x, y, time: graph.toDataXCoord(x) };
  };
  const hover = (event) => {
    const point = pointOf(event);
    if (point.time < view.from || point.time > view.to) return hideHover();
    showTooltip(event, [`${formatTime(point.time)} s`, ...spec.describe(point, graph)]);
    placeOverlay("cursor", event.clientX, event.clientX);
  };

  const pointers = new Map(); // where each that is down was last
  let drag = null;
  const pinch = (id, x) => {
    const [, stillX] = [...pointers].find(([other]) => other !== id);
    const apart = (movingX) => Math.max(Math.abs(movingX - stillX), 20);
    view.scale(apart(pointers.get(id)) / apart(x), pointOf({ clientX: stillX }).time);
  };
  const release = ({ pointerId }) => {
    pointers.delete(pointerId);
    byId("selection").hidden = true;
    drag = null;
  };

  chart.onpointerdown = (event) => {
    if (event.button !== 0) return;
    chart.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    const pans = event.shiftKey || (event.pointerType === "touch" && !view.isWhole);
    drag = pointers.size === 1 ? { startX: event.clientX, pans, hasMoved: false } : null;
  };
  chart.onpointermove = (event) => {
    const { pointerId, clientX } = event;
    if (!pointers.has(pointerId)) return hover(event);
    hideHover();
    if (pointers.size > 1) pinch(pointerId, clientX);
    else if (drag && (drag.hasMoved ||= Math.abs(clientX - drag.startX) >= DRAG_PIXELS)) {
      if (!drag.pans) placeOverlay("selection", drag.startX, clientX);
      else view.pan(pointOf({ clientX: pointers.get(pointerId) }).time - pointOf(event).time);
    }
    pointers.set(pointerId, clientX);
  };
  chart.onpointerup = (event) => {
    const ended = drag;
    release(event);
    if (ended && !ended.hasMoved) {
      hover(event);
      spec.click?.(pointOf(event), graph);
    } else if (ended && !ended.pans) {
      const times = [ended.startX, event.clientX].map((clientX) => pointOf({ clientX }).time);
      view.show(Math.max(Math.min(...times), view.from), Math.min(Math.max(...times), view.to));
    }
  };
  chart.onpointercancel = release;
  chart.onpointerleave = ({ pointerType }) => {
    if (pointerType !== "touch") hideHover();
  };
  chart.ondblclick = () => view.reset();
  chart.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.scale(event.deltaY > 0 ? 1.3 : 1 / 1.3, pointOf(event).time);
  };
  chart.onkeydown = (event) => {
    const act = event.key === "Enter" ? spec.enter : CHART_KEYS[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
}
