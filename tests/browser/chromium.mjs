// Drives one tab of Chromium over its DevTools pipe, with real mouse, touch and key events.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--remote-debugging-pipe",
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []), // the sandbox refuses to run as root
];

export class Tab {
  problems = []; // what the page threw, logged or was refused
  #waiting = new Map(); // by a command's id or an event's name
  #lastId = 0;

  static async open(profile) {
    const tab = new Tab();
    tab.browser = spawn("chromium", [...FLAGS, `--user-data-dir=${resolve(profile)}`], {
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    let partial = "";
    tab.browser.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (partial + text).split("\0");
      partial = messages.pop();
      messages.forEach((message) => tab.#receive(JSON.parse(message)));
    });
    const { targetId } = await tab.send("Target.createTarget", { url: "about:blank" });
    tab.sessionId = (
      await tab.send("Target.attachToTarget", { targetId, flatten: true })
    ).sessionId;
    for (const domain of ["Page", "Runtime", "Log"]) await tab.send(`${domain}.enable`);
    return tab;
  }

  #receive({ id, method, params, result, error }) {
    if (method === "Runtime.exceptionThrown")
      this.problems.push(params.exceptionDetails.exception.description);
    if (method === "Runtime.consoleAPICalled") this.problems.push(params.args[0].value);
    if (method === "Log.entryAdded" && params.entry.level === "error")
      this.problems.push(params.entry.text);
    const waiter = this.#waiting.get(id ?? method);
    if (error) waiter.reject(new Error(error.message));
    else waiter?.resolve(result);
  }

  #answer(key) {
    return new Promise((resolve, reject) => this.#waiting.set(key, { resolve, reject }));
  }

  send(method, params = {}) {
    const message = { id: ++this.#lastId, method, params, sessionId: this.sessionId };
    this.browser.stdio[3].write(`${JSON.stringify(message)}\0`);
    return this.#answer(message.id);
  }

  async close() {
    this.sessionId = undefined;
    this.send("Browser.close");
    await once(this.browser, "exit");
  }

  async setTheme(value) {
    await this.send("Emulation.setEmulatedMedia", {
      features: [{ name: "prefers-color-scheme", value }],
    });
  }

  async load(file, { width = 1300, height = 800, theme = "light" } = {}) {
    await this.send("Emulation.setDeviceMetricsOverride", {
      width,
      height,
      deviceScaleFactor: 1,
      mobile: false,
    });
    await this.send("Emulation.setTouchEmulationEnabled", { enabled: width < 600 });
    await this.setTheme(theme);
    // With the same address but for its fragment, the browser would not load the page afresh.
    const url = `${pathToFileURL(file)}?${this.#lastId}`;
    await Promise.all([this.#answer("Page.loadEventFired"), this.send("Page.navigate", { url })]);
  }

  async reload() {
    await Promise.all([this.#answer("Page.loadEventFired"), this.send("Page.reload")]);
  }

  // Calls a function in the page, where it sees the page's globals and none of the caller's.
  async run(action, ...args) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression: `(${action})(...${JSON.stringify(args)})`,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  async until(test) {
    for (let tries = 0; !(await this.run(test)); tries++) {
      if (tries === 250) throw new Error(`never true: ${test}`);
      await new Promise((done) => setTimeout(done, 20));
    }
  }

  texts(selector) {
    return this.run(
      (all) => [...document.querySelectorAll(all)].map((one) => one.textContent),
      selector,
    );
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  // Scrolls to an element, and gives the point at these shares of its width and height.
  pointIn(selector, across = 0.5, down = 0.5) {
    const find = (one, across, down) => {
      document.querySelector(one).scrollIntoView({ block: "nearest" });
      const { left, top, width, height } = document.querySelector(one).getBoundingClientRect();
      return { x: left + across * Math.min(width, innerWidth - left), y: top + down * height };
    };
    return this.run(find, selector, across, down);
  }

  mouse(type, point, extra) {
    return this.send("Input.dispatchMouseEvent", { type, ...point, ...extra });
  }

  async drag(from, to, extra) {
    const held = { button: "left", clickCount: 1, ...extra };
    await this.mouse("mousePressed", from, held);
    if (to !== from) await this.mouse("mouseMoved", to, held);
    await this.mouse("mouseReleased", to, held);
  }

  async click(target, extra) {
    const point = typeof target === "string" ? await this.pointIn(target) : target;
    await this.drag(point, point, extra);
  }

  // Each step lists where the fingers are.
  async touch(...steps) {
    for (const [i, touchPoints] of steps.entries())
      await this.send("Input.dispatchTouchEvent", {
        type: i ? "touchMove" : "touchStart",
        touchPoints,
      });
    await this.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  async press(key) {
    for (const type of ["keyDown", "keyUp"])
      await this.send("Input.dispatchKeyEvent", { type, key });
  }
}
