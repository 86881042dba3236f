// A grid of cells that can be typed in. It is one stop for Tab, and the arrow keys and Enter move within it.

import { element } from "./dom.js";

const MANY = 9; // columns, from which their names stand on end
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], Enter: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// A box for a number. It shows `text`, and `full` while it has the focus. The server never overwrites what is being typed.
export class Entry {
  #text = "";
  #full = "";

  constructor(label, commit) {
    const input = element("input", { type: "text", "aria-label": label, autocomplete: "off", spellcheck: "false" });
    this.input = input;
    this.commit = () => {
      if (input.value === this.#full) return;
      this.#text = this.#full = input.value;
      commit(input.value);
    };
    input.addEventListener("focus", () => this.#reveal());
    input.addEventListener("blur", () => {
      this.commit();
      input.value = this.#text;
    });
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.commit();
      if (event.key === "Escape") this.#reveal();
    });
  }

  show(text, full, fault) {
    const isInUse = document.activeElement === this.input, isTyped = isInUse && this.input.value !== this.#full;
    this.#text = fault?.text ?? text;
    if (!isTyped) this.#full = fault?.text ?? full;
    if (!isInUse && this.input.value !== this.#text) this.input.value = this.#text;
    if (isInUse && !isTyped && this.input.value !== this.#full) this.#reveal();
    if (fault) this.input.setAttribute("aria-invalid", "true");
    else this.input.removeAttribute("aria-invalid");
  }

  #reveal() {
    this.input.value = this.#full;
    this.input.select();
  }
}

export class HeatMap {
  #shown = new Map(); // by entry: the data that it was last drawn from

  constructor([rows, columns], mirrored, edit) {
    const title = (name, scope) => element("th", { scope, title: name }, element("span", {}, name));
    this.titles = [rows.map((name) => title(name, "row")), columns.map((name) => title(name, "col"))];
    this.entries = rows.map((row, down) =>
      columns.map((column, across) => {
        const entry = new Entry(`${row} against ${column}`, (text) => edit(down, across, text));
        entry.input.readOnly = mirrored && down === across;
        entry.input.tabIndex = -1;
        entry.input.addEventListener("keydown", (event) => this.#move(event, down, across));
        return entry;
      }),
    );
    this.current = this.entries[0][0].input;
    this.current.tabIndex = 0;

    const lines = this.entries.map((row, down) =>
      element("tr", {}, this.titles[0][down], row.map((entry) => element("td", {}, entry.input))),
    );
    const head = element("thead", {}, element("tr", {}, element("th"), this.titles[1]));
    const look = { class: columns.length < MANY ? "heat" : "heat many", focusin: (event) => this.#keep(event.target) };
    this.table = element("table", look, head, element("tbody", {}, lines));
  }

  // `banned` has a list of flags for the rows, and one for the columns.
  show(cells, banned, faultAt) {
    let longest = 3;
    this.entries.forEach((row, down) =>
      row.forEach((entry, across) => {
        const cell = cells[down][across], fault = faultAt("cell", down, across);
        this.#paint(entry, cell, fault, banned[0][down] || banned[1][across]);
        longest = Math.max(longest, cell.text.length);
      }),
    );
    this.table.style.setProperty("--cell", `${Math.min(longest, 18) + 1.5}ch`);
    this.titles.forEach((side, player) => side.forEach((title, at) => title.classList.toggle("banned", banned[player][at])));
  }

  #paint(entry, cell, fault, isBanned) {
    entry.show(cell.text, cell.full, fault);
    const data = JSON.stringify([cell, fault, isBanned]), { input } = entry;
    if (this.#shown.get(entry) === data) return;
    this.#shown.set(entry, data);
    const colour = cell.heat > 0 ? "47, 125, 205" : "226, 110, 40";
    input.style.background = `rgba(${colour}, ${0.6 * Math.abs(cell.heat)})`;
    input.classList.toggle("changed", "was" in cell);
    input.classList.toggle("banned", isBanned);
    input.title = fault?.message ?? ("was" in cell ? `It was ${cell.was}` : "");
  }

  #keep(input) {
    this.current.tabIndex = -1;
    this.current = input;
    input.tabIndex = 0;
  }

  // Left and right leave a cell only from its edge, or while all of it is selected.
  #move(event, down, across) {
    const step = STEPS[event.key], { selectionStart, selectionEnd, value } = event.target;
    if (!step || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    if ((step[1] < 0 && selectionStart > 0) || (step[1] > 0 && selectionEnd < value.length)) return;
    event.preventDefault();
    this.entries[down + step[0]]?.[across + step[1]]?.input.focus();
  }
}
