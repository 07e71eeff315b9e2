// A table that sorts by any column and shows its rows a few at a time.
"use strict";

// A column has a title, value(row) to sort by, and optionally show(value, row), className, sorts.
class Table {
  constructor(columns, rows, { sortBy = null, shown = 10, onPick = null } = {}) {
    Object.assign(this, { columns, sortBy, shown, onPick, descending: true });
    this.headings = columns.map((column) => this.heading(column));
    this.body = element("tbody");
    this.more = element("button");
    this.more.onclick = () => {
      this.shown = Math.max(5 * this.shown, 25);
      this.draw();
    };
    const head = element("thead", "", element("tr", "", ...this.headings));
    this.element = element("div", "table", element("table", "", head, this.body), this.more);
    this.setRows(rows);
  }

  heading(column) {
    if (!column.title || column.sorts === false)
      return element("th", column.className, column.title ?? "");
    const button = element("button", "", column.title);
    button.onclick = () => {
      this.descending = this.sortBy === column ? !this.descending : column.className === "number";
      this.sortBy = column;
      this.draw();
    };
    return element("th", column.className, button);
  }

  setRows(rows) {
    this.rows = [...rows];
    this.draw();
  }

  // Rows that lack the value come last either way.
  compare(first, second) {
    const [a, b] = [this.sortBy.value(first), this.sortBy.value(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return ((a > b) - (a < b)) * (this.descending ? -1 : 1);
  }

  line(row) {
    const cells = this.columns.map(({ value, show = String, className }) =>
      element("td", className, value(row) === undefined ? "" : show(value(row), row)),
    );
    const line = element("tr", "", ...cells);
    if (this.onPick) {
      line.tabIndex = 0;
      line.onclick = () => this.onPick(row);
      line.onkeydown = (event) => {
        if (event.key === "Enter") this.onPick(row);
      };
    }
    return line;
  }

  draw() {
    if (this.sortBy) this.rows.sort((a, b) => this.compare(a, b));
    this.headings.forEach((heading, i) => {
      if (this.columns[i] !== this.sortBy) heading.removeAttribute("aria-sort");
      else heading.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    });
    this.body.replaceChildren(...this.rows.slice(0, this.shown).map((row) => this.line(row)));
    this.body.parentNode.hidden = this.shown === 0;
    this.more.hidden = this.rows.length <= this.shown;
    this.more.textContent = `Show more of ${formatCount(this.rows.length)}`;
  }
}

const textColumn = (title, key, className) => ({ title, value: (row) => row[key], className });

function numberColumn(title, key, show = String) {
  const value = (row) => (row[key] === undefined ? undefined : Number(row[key]));
  return { title, value, show, className: "number" };
}

function barColumn(key, rows) {
  const most = Math.max(...rows.map((row) => row[key]));
  return { value: (row) => row[key] / most, show: bar, className: "wide" };
}
