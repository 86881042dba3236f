// The page for a sheet. The address holds the list of edits, and the server gives the sheet as it is after them.

import { button, complain, element, enable, fill } from "./dom.js";
import { Entry, HeatMap } from "./heatmap.js";
import { ask, readAddress, writeAddress } from "./server.js";

function readEdits() {
  try {
    const edits = JSON.parse(readAddress().get("edits") ?? "[]");
    if (Array.isArray(edits)) return edits;
  } catch {
    // The server says what is wrong with it.
  }
  return [null];
}

// One player's options, with their verdicts and the controls to buff and ban them.
class Standing {
  constructor(name, player, options, edit) {
    this.player = player;
    this.rows = options.map((option, place) => {
      const ban = element("input", { type: "checkbox", "aria-label": `Ban ${option}` });
      ban.addEventListener("change", () => edit(["ban", player, place, ban.checked ? "yes" : ""]));
      const buff = new Entry(`Buff ${option}`, (text) => edit(["buff", player, place, text]));
      const [verdict, share, regret] = [element("td"), element("td", { class: "share" }), element("td")];
      const controls = [buff.input, ban].map((control) => element("td", {}, control));
      const line = element("tr", {}, element("th", { scope: "row" }, option), verdict, share, regret, controls);
      return { line, verdict, share, regret, buff, ban };
    });
    const titles = [name, "Verdict", "Share", "Regret", "Buff", "Ban"].map((text) => element("th", { scope: "col" }, text));
    const body = element("tbody", {}, this.rows.map((row) => row.line));
    this.table = element("table", { class: "standing" }, element("thead", {}, element("tr", {}, titles)), body);
  }

  show(options, faultAt) {
    options.forEach((option, place) => {
      const { verdict, share, regret, buff, ban } = this.rows[place];
      const was = (text) => text && element("small", { class: "was" }, `was ${text}`);
      verdict.className = option.verdict ?? "";
      fill(verdict, option.verdict, was(option.verdict_was));
      fill(share, option.share && element("meter", { value: option.size, "aria-hidden": "true" }), option.share, was(option.share_was));
      fill(regret, option.regret);
      buff.show(option.buff, option.buff, faultAt("buff", this.player, place));
      ban.checked = option.banned;
    });
  }
}

export class SheetPage {
  #isAsking = false;

  constructor(game, main) {
    this.stamp = game.stamp;
    const edit = (one) => this.#change([...readEdits(), one]);
    this.heatMap = new HeatMap(game.options, game.mirrored, (row, column, text) => edit(["cell", row, column, text]));
    this.standings = game.sides.map((name, player) => new Standing(name, player, game.options[player], edit));
    this.headline = element("p", { class: "headline", id: "headline", "aria-live": "polite" });
    this.faults = element("div", { id: "faults", role: "alert" });
    this.legend = element("span");
    this.undo = button("Undo", () => this.#change(readEdits().slice(0, -1)));
    this.reset = button("Undo all", () => this.#change([]));

    const controls = element("div", { class: "bar" }, this.undo, this.reset, button("Download", () => this.#download()));
    const pane = (table) => element("div", { class: "scrolls" }, table);
    const mirror = game.mirrored ? " Its mirror cell follows." : "";
    const cells = element(
      "section",
      {},
      element("h2", {}, "The sheet"),
      pane(this.heatMap.table),
      this.faults,
    );
    const options = element("section", {}, element("h2", {}, "The options"), this.standings.map((one) => pane(one.table)));
    const help = [
      `Blue favours the row, and orange does not. Type in a cell to change it.${mirror} Your own file is never changed.`,
      [this.legend, " Regret is the loss from playing an option against best play. A buff is added to all of its payoffs."],
      ...game.notes,
    ];
    const notes = help.map((note) => element("p", { class: "faint" }, note));
    fill(main, this.headline, controls, element("div", { class: "sheet" }, cells, options), element("h2", {}, "Notes"), notes);
  }

  // One question is out at a time. Edits that are made meanwhile go into the next.
  async open() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    document.body.setAttribute("aria-busy", "true");
    for (let asked = null; asked !== location.hash; ) {
      asked = location.hash;
      const edits = readEdits();
      enable(this.undo, edits.length > 0);
      enable(this.reset, edits.length > 0);
      try {
        const view = await ask("sheet", { edits, stamp: this.#stampInUse() });
        if (asked === location.hash) this.#show(view);
      } catch (error) {
        complain(error.message);
      }
    }
    document.body.removeAttribute("aria-busy");
    this.#isAsking = false;
  }

  // It names the options that the edits were made to, in case the file has changed since.
  #stampInUse() {
    return readAddress().get("stamp") ?? this.stamp;
  }

  #change(edits) {
    const entries = [["stamp", this.#stampInUse()], ["edits", JSON.stringify(edits)]];
    writeAddress(edits.length > 0 ? entries : [], true);
    this.open();
  }

  #show({ cells, sides, faults, headline, legend }) {
    const byPlace = new Map(faults.map((fault) => [fault.place.join(), fault]));
    const faultAt = (...place) => byPlace.get(place.join());
    const banned = [sides[0], sides.at(-1)].map((side) => side.map((option) => option.banned));
    complain();
    this.headline.textContent = headline;
    this.legend.textContent = legend;
    this.heatMap.show(cells, banned, faultAt);
    this.standings.forEach((standing, player) => standing.show(sides[player], faultAt));
    fill(this.faults, faults.map((fault) => element("p", { class: "fault" }, fault.message)));
  }

  async #download() {
    try {
      const { name, text } = await ask("download", { edits: readEdits(), stamp: this.#stampInUse() });
      const address = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
      element("a", { href: address, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(address), 60_000);
    } catch (error) {
      complain(error.message);
    }
  }
}
