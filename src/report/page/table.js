// A table that sorts by any column. It shows a few rows, then a page at a time, so that redrawing
// it costs the same however many it has.
"use strict";

const PAGE_ROWS = 50;

// A column has a title, value(row) to sort by, and optionally show(value, row), className, sorts.
// Rows with a lower groupOf(row) come first whatever the sort.
class Table {
  constructor(columns, rows, { sortBy = null, shown = 10, onPick = null, groupOf = () => 0 } = {}) {
    Object.assign(this, { columns, sortBy, shown, onPick, groupOf });
    Object.assign(this, { all: [...rows], descending: true, first: 0, picked: null });
    this.test = () => true;
    this.lines = new Map(); // by row, for those that are shown
    this.headings = columns.map((column) => this.heading(column));
    this.body = element("tbody");
    this.more = button("", () => {
      this.shown = Math.max(this.shown, PAGE_ROWS);
      this.draw();
      (this.next.hidden ? this.body.lastChild : this.next).focus({ preventScroll: true });
    });
    this.previous = button("Previous", () => this.turnTo(this.first - this.shown));
    this.next = button("Next", () => this.turnTo(this.first + this.shown));
    this.place = element("span", "quiet");
    const head = element("thead", "", element("tr", "", ...this.headings));
    this.element = element(
      "div",
      "table",
      element("div", "scroller", element("table", "", head, this.body)),
      element("div", "pager", this.more, this.previous, this.next, this.place),
    );
    this.sort();
  }

  heading(column) {
    if (!column.title || column.sorts === false)
      return element("th", column.className, column.title ?? "");
    const onClick = () => {
      this.descending = this.sortBy === column ? !this.descending : column.className === "number";
      this.sortBy = column;
      this.first = 0;
      this.sort();
    };
    return element("th", column.className, button(column.title, onClick));
  }

  // Rows that lack the value come last either way.
  compare(first, second) {
    const [a, b] = [this.sortBy.value(first), this.sortBy.value(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return ((a > b) - (a < b)) * (this.descending ? -1 : 1);
  }

  sort() {
    this.all.sort(
      (a, b) => this.groupOf(a) - this.groupOf(b) || (this.sortBy ? this.compare(a, b) : 0),
    );
    this.headings.forEach((heading, i) => {
      if (this.columns[i] !== this.sortBy) heading.removeAttribute("aria-sort");
      else heading.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    });
    this.rows = this.all.filter(this.test);
    this.draw();
  }

  // Shows only the rows that pass the test, and marks one as picked.
  narrow(test, picked) {
    Object.assign(this, { test, picked, rows: this.all.filter(test) });
    const place = this.isPaged ? Math.max(this.rows.indexOf(picked), 0) : 0;
    this.first = place && place - (place % this.shown);
    this.draw();
  }

  get isPaged() {
    return this.shown >= PAGE_ROWS;
  }

  turnTo(first) {
    if (first >= 0 && first < this.rows.length) this.first = first;
    this.draw();
  }

  line(row) {
    const cells = this.columns.map(({ value, show = String, className }) =>
      element("td", className, value(row) === undefined ? "" : show(value(row), row)),
    );
    for (const cell of cells) if (cell.className === "name") cell.title = cell.textContent;
    const line = element("tr", "", ...cells);
    if (!this.onPick) return line;
    line.tabIndex = 0;
    line.onclick = () => this.onPick(row);
    line.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") this.onPick(row);
      else if (event.key === "ArrowDown") line.nextSibling?.focus();
      else if (event.key === "ArrowUp") line.previousSibling?.focus();
      else return;
      event.preventDefault();
    };
    return line;
  }

  draw() {
    const { first, rows, isPaged } = this;
    const focused = this.body.contains(document.activeElement) ? document.activeElement : null;
    const page = rows.slice(first, first + this.shown);
    this.lines = new Map(page.map((row) => [row, this.lines.get(row) ?? this.line(row)]));
    this.lines.forEach((line, row) => line.classList.toggle("picked", row === this.picked));
    this.body.replaceChildren(...this.lines.values());
    if (focused)
      (focused.isConnected ? focused : this.body.firstChild)?.focus({ preventScroll: true });

    const isWhole = rows.length <= this.shown;
    this.body.parentNode.hidden = this.shown === 0;
    this.more.hidden = isWhole || isPaged;
    this.more.textContent = `Show more of ${formatCount(rows.length)}`;
    this.previous.hidden = this.next.hidden = this.place.hidden = isWhole || !isPaged;
    this.previous.setAttribute("aria-disabled", first === 0);
    this.next.setAttribute("aria-disabled", first + page.length === rows.length);
    this.place.textContent = `${formatCount(first + 1)} to ${formatCount(first + page.length)} of ${formatCount(rows.length)}`;
  }
}

const textColumn = (title, key, className) => ({ title, value: (row) => row[key], className });

function numberColumn(title, key, show = String) {
  const value = (row) => ((row[key] ?? null) === null ? undefined : Number(row[key]));
  return { title, value, show, className: "number" };
}

function barColumn(key, rows) {
  const most = Math.max(...rows.map((row) => row[key]));
  return { value: (row) => row[key] / most, show: bar, className: "wide" };
}
