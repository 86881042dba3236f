// The page for rules. The address holds the place, and the server is asked about it until its work there is done.

import { chart } from "./chart.js";
import { button, complain, element, enable, fill, refill } from "./dom.js";
import * as panels from "./panels.js";
import { ask, readAddress, writeAddress } from "./server.js";

const POLL = 200, BETWEEN_MOVES = 350; // milliseconds
const MOST_IN_A_ROW = 200; // moves that nobody clicked
const BUSY = ["waiting", "working", "stopping"];

function readPlace() {
  const address = readAddress();
  const settings = [...address].filter(([name]) => name.startsWith("set."));
  return {
    set: new Map(settings.map(([name, text]) => [name.slice(4), text.trim()])),
    moves: (address.get("moves") ?? "").split(" ").filter(Boolean),
    players: (address.get("players") ?? "").split(" ").filter(Boolean),
    rolls: address.has("rolls"),
    seat: Number(address.get("seat") ?? 0),
    deal: Number(address.get("deal") ?? 0),
    random: address.has("random"),
  };
}

function writePlace(place, isNewStep) {
  const entries = [
    ...[...place.set].map(([name, text]) => [`set.${name}`, text || " "]),
    ["players", place.players.some((player) => player !== "you") && place.players.join(" ")],
    ["rolls", place.rolls],
    ["seat", place.seat],
    ["deal", place.deal],
    ["random", place.random],
    ["moves", place.moves.join(" ")],
  ];
  writeAddress(entries, isNewStep);
}

function question(place) {
  return { ...place, set: Object.fromEntries(place.set) };
}

function isAutomatic(place, player) {
  return player === panels.CHANCE ? place.rolls : (place.players[player] ?? "you") !== "you";
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export class RulesPage {
  #visit = 0; // each step of the user's ends the work on the one before
  #place = readPlace(); // the one in view, which the address leaves behind while it has a fault
  #view = null;
  #picks = {}; // at a simultaneous turn, by player
  #drawn = new Map(); // by panel: the data that it was last drawn from

  constructor(game, main) {
    this.game = game;
    const names = ["position", "moves", "chart", "history", "players", "parameters", "notes", "tree"];
    this.parts = Object.fromEntries(names.map((name) => [name, element("div", { id: name })]));
    this.headline = element("p", { class: "headline", id: "headline" });
    this.turn = element("h2", { id: "turn" });
    this.progress = element("span", { class: "faint", id: "progress" });
    this.buttons = {
      back: button("Step back", () => this.#stepBack(), { "aria-disabled": "true" }),
      restart: button("Start again", () => this.#restart({})),
      best: button("Play best", () => this.open({ forEveryone: true, picks: this.#picks, isNewStep: true })),
      stop: button("Stop", () => ask("stop").catch((error) => complain(error.message)), { hidden: true }),
      again: button("Solve again", () => this.open(null, true), { hidden: true }),
    };

    const { parts, buttons } = this;
    const work = element("div", { class: "bar work" }, buttons.stop, buttons.again, this.progress);
    const controls = element("div", { class: "bar" }, buttons.back, buttons.best, buttons.restart);
    const turn = element("div", { "aria-live": "polite" }, this.turn);
    const left = element("section", {}, parts.position, controls, turn, parts.moves, parts.notes);
    const right = element("section", {}, parts.chart, parts.history, parts.players, parts.parameters);
    const headline = element("div", { "aria-live": "polite" }, this.headline);
    fill(main, headline, work, element("div", { class: "columns" }, left, right), parts.tree);
  }

  // A `wish` is for the turn to be played, if nobody is left to ask. Without one, as after Back, nothing moves.
  async open(wish = null, again = false) {
    const visit = ++this.#visit;
    this.#showParameters(readPlace());
    try {
      for (let made = 0; await this.#watch(visit, wish, again); made++) {
        wish = made < MOST_IN_A_ROW ? {} : null;
        again = false;
      }
    } catch (error) {
      if (visit === this.#visit) this.#showFault(error);
    }
  }

  // Follows the work on the place in the address. Gives true if it has played a turn from there.
  async #watch(visit, wish, again) {
    const place = readPlace();
    for (let urgent = true; visit === this.#visit; urgent = false) {
      const view = await ask("position", { ...question(place), urgent, again: again && urgent });
      if (visit !== this.#visit) break;
      this.#show(place, view);

      const isWished = wish && view.menus.length > 0 && !view.hidden && this.#unasked(wish).length === 0;
      if (isWished) {
        const players = view.players.map((_, seat) => (isAutomatic(place, seat) ? place.players[seat] : "best"));
        const { labels } = await ask("reply", { ...question(place), players, picks: wish.picks ?? {} });
        if (labels && !wish.isNewStep) await pause(BETWEEN_MOVES);
        if (visit !== this.#visit) break;
        if (labels) {
          writePlace({ ...place, moves: [...place.moves, ...labels] }, wish.isNewStep);
          return true;
        }
      } else if (!BUSY.includes(view.work.state)) {
        break;
      }
      await pause(POLL);
    }
    return false;
  }

  #unasked(wish) {
    const isOpen = (offer) => offer.asked && !isAutomatic(this.#place, offer.player) && !(offer.player in (wish.picks ?? {}));
    return wish.forEveryone ? [] : this.#view.menus.filter(isOpen);
  }

  #go(changes, wish = {}) {
    writePlace({ ...this.#place, ...changes }, true);
    this.open(wish);
  }

  #play(labels) {
    this.#go({ moves: [...this.#place.moves, ...labels] });
  }

  #pick(player, label) {
    if (this.#view.hidden || this.#view.menus.length === 1) return this.#play([label]);
    this.#picks = { ...this.#picks, [player]: label };
    const wish = { picks: this.#picks, isNewStep: true };
    if (this.#unasked(wish).length === 0) this.open(wish);
    else this.#showMoves();
  }

  #goBackTo(count) {
    this.#go({ moves: this.#place.moves.slice(0, count) }, null);
  }

  // To the user's own last move, since an automatic player would only be waited for.
  #stepBack() {
    const made = this.#view.history.filter((one) => one.before !== undefined);
    const own = made.findLast((one) => one.deciders.some((player) => !isAutomatic(this.#place, player)));
    this.#goBackTo((own ?? made.at(-1)).before);
  }

  #restart(changes) {
    this.#go({ moves: [], deal: this.#view?.hidden ? this.#place.deal + 1 : 0, ...changes });
  }

  #showFault(error) {
    const goBack = () => {
      writePlace(this.#view ? this.#place : { ...this.#place, set: new Map(), moves: [], seat: 0, deal: 0 }, true);
      this.open();
    };
    complain(error.message, button(this.#view ? "Go back" : "Go to the start", goBack));
    document.getElementById("fault").scrollIntoView({ block: "nearest" });
    this.#showWork({ state: "done" });
  }

  #show(place, view) {
    if (JSON.stringify(question(place)) !== JSON.stringify(question(this.#place))) this.#picks = {};
    this.#place = place;
    this.#view = view;
    this.#draw(document.getElementById("fault"), [view.work.message, this.#visit], () => view.work.message);
    this.#draw(this.headline, view.headline, () => view.headline);
    this.#draw(this.turn, view.turn, () => view.turn);
    this.#showWork(view.work);
    this.#showButtons();
    this.#showMoves();
    this.#showPlayers();
    this.#showTree();

    const { parts } = this;
    this.#draw(parts.position, [view.shown, view.fields], () => panels.position(view));
    this.#draw(parts.notes, view.notes, () => view.notes.map((note) => element("p", { class: "faint" }, note)));
    this.#draw(parts.chart, [view.chart, view.history], () => view.chart && chart(view.chart, view.history));
    if (this.#draw(parts.history, view.history, () => panels.history(view.history, (count) => this.#goBackTo(count)))) {
      parts.history.querySelector("ol")?.scrollTo(0, 1e9);
    }
  }

  // A panel is left alone while its data is the same, so that the focus and any typing stay. Gives true if it was not.
  #draw(node, data, content) {
    const text = JSON.stringify(data);
    if (this.#drawn.get(node) === text) return false;
    this.#drawn.set(node, text);
    const hadFocus = node.contains(document.activeElement);
    refill(node, content());
    if (hadFocus && !node.contains(document.activeElement)) this.buttons.back.focus({ preventScroll: true });
    return true;
  }

  #showWork({ state, progress, seconds }) {
    const texts = {
      waiting: "Waiting for the work on another page.",
      working: `Solving, for ${seconds} s so far${progress ? `: ${progress}` : "."}`,
      stopping: "Stopping.",
      stopped: "Stopped. This is what was known by then.",
    };
    this.progress.textContent = texts[state] ?? "";
    this.progress.dataset.state = state;
    const hadFocus = document.activeElement === this.buttons.stop;
    this.buttons.stop.hidden = !BUSY.includes(state);
    this.buttons.again.hidden = state !== "stopped";
    if (hadFocus && state === "stopped") this.buttons.again.focus();
  }

  #showButtons() {
    const { back, best, restart } = this.buttons, view = this.#view;
    enable(back, this.#place.moves.length > 0);
    enable(best, view.menus.length > 0);
    best.hidden = view.hidden;
    best.textContent = view.menus[0]?.player === panels.CHANCE ? "Roll" : "Play best";
    restart.textContent = view.hidden ? "New deal" : "Start again";
  }

  #showMoves() {
    const { menus, table } = this.#view, place = this.#place.moves.length;
    const menu = (offer) =>
      panels.menu(offer, {
        place,
        picked: this.#picks[offer.player],
        title: menus.length > 1 && offer.name,
        pick: (label) => this.#pick(offer.player, label),
      });
    this.#draw(this.parts.moves, [menus, table, place, this.#picks], () => [
      menus.filter((offer) => offer.asked).map(menu),
      table && panels.pickTable(table, place, (labels) => this.#play(labels)),
    ]);
  }

  #showPlayers() {
    const { players, hidden, chance } = this.#view, place = this.#place;
    const change = (changes) => this.#go(changes);
    const settings = hidden
      ? () => panels.seat(players, place, (changes) => this.#restart(changes))
      : () => [panels.players(players, place, change), chance && panels.dice(place, change)];
    this.#draw(this.parts.players, [players, chance, place.players, place.rolls, place.seat, place.random], () => [
      element("h2", {}, "Players"),
      element("div", { class: "settings" }, settings()),
    ]);
  }

  #showParameters(place) {
    this.#draw(this.parts.parameters, [...place.set], () =>
      panels.parameters(this.game.parameters, place.set, (set) => this.#restart({ set })),
    );
  }

  // With hidden information it is the whole game's tree, which shows how the others play, so it starts closed.
  #showTree() {
    const { tree, hidden } = this.#view, asked = question({ ...this.#place, moves: hidden ? [] : this.#place.moves });
    this.#draw(this.parts.tree, [tree, asked.set, asked.moves], () => {
      const pane = element("div", { class: "scrolls", tabindex: 0 });
      const toggle = async () => {
        if (pane.hasChildNodes()) return;
        const { svg } = await ask("tree", asked).catch(() => ({}));
        const source = `data:image/svg+xml,${encodeURIComponent(svg)}`;
        fill(pane, svg && element("img", { src: source, alt: "The tree, with the chosen moves in bold" }));
      };
      const summary = element("summary", {}, hidden ? "The whole tree, with everyone's strategy" : "The tree from here");
      return tree && element("details", { open: !hidden, toggle }, summary, pane);
    });
  }
}
