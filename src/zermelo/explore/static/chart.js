// The value along the game. Point 0 is the start, and point n is after move n.

import { element, shape } from "./dom.js";

const WIDTH = 400, HEIGHT = 150, LEFT = 48, RIGHT = 12, TOP = 20, BOTTOM = 22;
const COLOURS = ["#1f5fa8", "#b8520a", "#1d7a46", "#7a3bb0", "#5d5d5d"];
const MOST_DOTS = 120;

export function chart(lines, history) {
  const heights = lines.flatMap((line) => line.points.filter(Boolean).map((point) => point.height));
  if (!history.length || !heights.length) return null;
  const [least, most] = range(heights);
  const x = (place) => LEFT + (place / Math.max(history.length, 4)) * (WIDTH - LEFT - RIGHT);
  const y = (height) => HEIGHT - BOTTOM - ((height - least) / (most - least)) * (HEIGHT - TOP - BOTTOM);

  const isZeroApart = least < 0 && most > 0 && Math.min(y(least) - y(0), y(0) - y(most)) > 12;
  const levels = (isZeroApart ? [least, 0, most] : [least, most]).map((height) => [
    shape("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(height), y2: y(height), stroke: "#dcdcdc" }),
    shape("text", { x: LEFT - 8, y: y(height) + 4, "text-anchor": "end" }, short(height)),
  ]);
  const ticks = [0, history.length].map((place) =>
    shape("text", { x: x(place), y: HEIGHT - 5, "text-anchor": "middle" }, place ? String(place) : "start"),
  );
  const curves = lines.map((line, player) => curve(line, COLOURS[player % COLOURS.length], x, y));
  const blunders = history.map((made, place) => made.blunder && blunderMark(made, place + 1, x(place + 1)));

  const label = `The value along the game. Blunders: ${history.filter((made) => made.blunder).length}.`;
  const size = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "chart", role: "img", "aria-label": label };
  return [shape("svg", size, levels, ticks, curves, blunders), legend(lines, history)];
}

function range(heights) {
  const least = heights.reduce((one, other) => Math.min(one, other), 0);
  const most = heights.reduce((one, other) => Math.max(one, other), 0);
  return least === most ? [-1, 1] : [least, most];
}

function short(number) {
  const rounded = Number(number.toPrecision(3));
  return String(rounded).length > 6 ? number.toExponential(0) : String(rounded);
}

function curve(line, colour, x, y) {
  const steps = line.points.map((point, place) =>
    point ? `${line.points[place - 1] ? "L" : "M"}${x(place)} ${y(point.height)}` : "",
  );
  const dots = line.points.map((point, place) => {
    if (!point || (line.points.length > MOST_DOTS && point.proved)) return null;
    const look = { cx: x(place), cy: y(point.height), r: 3, stroke: colour, fill: point.proved ? colour : "white" };
    return shape("circle", look, shape("title", {}, `${line.name} after move ${place}: ${point.text}`));
  });
  return [shape("path", { d: steps.join(""), fill: "none", stroke: colour, "stroke-width": 2 }), dots];
}

function blunderMark(made, number, x) {
  const look = { d: `M${x - 5} 2h10l-5 10z`, fill: "#a8231a", class: "blunder" };
  return shape("path", look, shape("title", {}, `Move ${number}: ${made.blunder}`));
}

function legend(lines, history) {
  const parts = lines.map((line, player) => {
    const name = element("span", {}, `● What ${line.name} gets. `);
    name.style.color = COLOURS[player % COLOURS.length];
    return name;
  });
  if (lines.some((line) => line.points.some((point) => point && !point.proved))) parts.push("○ Not proved. ");
  if (history.some((made) => made.blunder)) parts.push(element("span", { class: "blunder" }, "▼ A blunder."));
  return element("p", { class: "faint" }, parts);
}
