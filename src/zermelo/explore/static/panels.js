// The parts of the page for rules. Each turns some of the server's view into elements, and keeps no state.

import { button, element } from "./dom.js";

export const CHANCE = -1;
const PLAYERS = { you: "you", best: "best play", greedy: "a greedy player", random: "a random player" };

export function position(view) {
  if (!view.fields) return view.shown && element("pre", { tabindex: 0, "aria-label": "The position" }, view.shown);
  const rows = view.fields.map(([name, value]) =>
    element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, value)),
  );
  return element("table", { class: "fields", "aria-label": "The position" }, element("tbody", {}, rows));
}

// `picked` is the label that waits for the other players' picks. `place` tells one position's buttons from another's.
export function menu(offer, { place, picked, title, pick }) {
  const outcome = (row) => [row.result, row.cost && element("small", {}, `gives away ${row.cost}`)];
  const columns = [
    [offer.player === CHANCE ? "Odds" : "Share", "share"],
    [offer.player === CHANCE ? `Then ${offer.for}` : `For ${offer.for}`, "result", outcome],
    ["Ends in", "distance"],
    ["Status", "status"],
  ].filter(([, key]) => offer.rows.some((row) => row[key]));

  const rows = offer.rows.map((row) => {
    const look = { "data-key": `${place} ${offer.player} ${row.label}`, "aria-pressed": picked === row.label && "true" };
    const name = button(row.move || "(no name)", () => pick(row.label), look);
    const head = element("th", { scope: "row" }, name, row.mark && element("span", { class: "mark" }, row.mark));
    const cells = columns.map(([, key, content]) => element("td", {}, content ? content(row) : row[key]));
    return element("tr", { class: row.tone }, head, cells);
  });
  const titles = ["Move", ...columns.map(([name]) => name)].map((name) => element("th", { scope: "col" }, name));
  const table = element("table", { class: "moves" }, element("thead", {}, element("tr", {}, titles)), element("tbody", {}, rows));
  return [
    title && element("h2", {}, title),
    element("div", { class: "scrolls long" }, table),
    offer.more > 0 && element("p", { class: "faint" }, `And ${offer.more.toLocaleString("en")} more, which rank lower.`),
  ];
}

export function pickTable(table, place, play) {
  const titles = table.columns.map((column) => element("th", { scope: "col" }, column.move));
  const rows = table.rows.map((row, down) => {
    const cells = table.columns.map((column, across) => {
      const text = table.cells[down][across];
      const look = { "data-key": `${place} ${down} ${across}`, "aria-label": `${row.move} against ${column.move}: ${text}` };
      const cell = button(text, () => play([row.label, column.label]), look);
      return element("td", { class: row.used && column.used && "used" }, cell);
    });
    return element("tr", {}, element("th", { scope: "row" }, row.move), cells);
  });
  const head = element("thead", {}, element("tr", {}, element("td"), titles));
  return [
    element("h2", {}, "The table"),
    element("p", { class: "faint" }, `${table.about}. Best play uses the green cells. Click one to play it.`),
    element("div", { class: "scrolls long" }, element("table", { class: "picks" }, head, element("tbody", {}, rows))),
  ];
}

export function history(entries, goBackTo) {
  const items = entries.map((made, place) => {
    const look = { "data-key": `made ${place}`, title: "Go back to before this move" };
    const text = made.before === undefined ? made.text : button(made.text, () => goBackTo(made.before), look);
    return element("li", {}, text, made.blunder && element("span", { class: "blunder" }, ` Blunder: ${made.blunder}`));
  });
  return items.length > 0 && [element("h2", {}, "So far"), element("ol", { class: "history" }, items)];
}

function choice(name, options, chosen, choose) {
  const items = Object.entries(options).map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  const select = element("select", { "data-key": name, "aria-label": name, change: () => choose(select.value) }, items);
  return element("label", {}, element("span", {}, name), select);
}

export function players(names, place, change) {
  return names.map((name, seat) =>
    choice(name, PLAYERS, place.players[seat] || "you", (chosen) =>
      change({ players: names.map((_, other) => (other === seat ? chosen : place.players[other] || "you")) }),
    ),
  );
}

export function dice(place, change) {
  const options = { you: "you pick or roll", rolls: "rolls itself" };
  return choice("Chance", options, place.rolls ? "rolls" : "you", (chosen) => change({ rolls: chosen === "rolls" }));
}

export function seat(names, place, dealAgain) {
  const others = { best: PLAYERS.best, random: PLAYERS.random };
  return [
    choice("Your seat", { ...names }, String(place.seat), (chosen) => dealAgain({ seat: Number(chosen) })),
    choice("Against", others, place.random ? "random" : "best", (chosen) => dealAgain({ random: chosen === "random" })),
  ];
}

export function parameters(known, set, change) {
  const inputs = known.map(({ name, text, fixed }) => {
    const title = fixed ? "This one can be changed only with --set" : undefined;
    return element("input", { type: "text", value: set.get(name) ?? text, readonly: fixed, title, "data-key": name });
  });
  const submit = (event) => {
    event.preventDefault();
    const typed = known.map(({ name }, place) => [name, inputs[place].value.trim()]);
    change(new Map(typed.filter(([, text], place) => !known[place].fixed && text !== known[place].text)));
  };
  const labels = known.map(({ name }, place) => element("label", {}, element("span", {}, name), inputs[place]));
  const apply = element("div", { class: "bar" }, element("button", { "data-key": "" }, "Solve with these"));
  return known.length > 0 && [
    element("h2", {}, "Parameters"),
    element("form", { submit }, element("div", { class: "settings" }, labels), apply),
  ];
}
