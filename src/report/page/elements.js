// Making elements. Trace text only ever becomes a text node.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const button = (text, onclick) => Object.assign(element("button", "", text), { onclick });

function bar(share) {
  const made = element("div", "bar");
  made.style.width = share ? `max(1px, ${100 * share}%)` : "0";
  return made;
}

function legendItem([colour, text]) {
  const swatch = element("i", "swatch");
  swatch.style.background = colour;
  return element("span", "quiet", swatch, text);
}

function openSection(id, summary) {
  const section = byId(id);
  section.hidden = false;
  if (summary) section.querySelector(".heading p").textContent = summary;
  return section;
}

// Each fact is a name, a value, and optionally a class for the value.
function showHeader({ title, version }, subtitle, facts) {
  document.title = `${title} · tracetab`;
  byId("title").textContent = title;
  byId("version").textContent = version;
  byId("subtitle").textContent = subtitle;
  for (const [name, value, look] of facts)
    byId("facts").append(element("div", "", element("dt", "", name), element("dd", look, value)));
}

function addBanner(className, lead, text) {
  byId("alerts").append(element("p", className, element("b", "", `${lead} `), text));
}

// Beside the pointer, and always wholly on the screen.
function showTooltip({ clientX, clientY }, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = false;
  tooltip.textContent = lines.join("\n");
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const place = (at, size, room) =>
    `${Math.max(at + size + 18 < room ? at + 14 : at - 14 - size, 4)}px`;
  tooltip.style.left = place(clientX, width, document.documentElement.clientWidth);
  tooltip.style.top = place(clientY, height, innerHeight);
}
