// Elements are built here and nowhere else. A string is always a text node, so a user's names cannot be markup.

const SVG = "http://www.w3.org/2000/svg";

function dressed(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, children);
  return node;
}

export function element(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return dressed(document.createElementNS(SVG, tag), attributes, children);
}

// Children that are null, false or empty are left out.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

// As `fill`, but the focus goes back to the control with the same `data-key`, or else to the first one.
export function refill(node, ...children) {
  const hadFocus = node.contains(document.activeElement);
  const key = document.activeElement?.dataset.key;
  const scrolled = [...node.querySelectorAll(".scrolls")].map((pane) => pane.scrollTop);
  fill(node, children);
  const controls = [...node.querySelectorAll("[data-key]")];
  const same = controls.find((control) => control.dataset.key === key);
  if (same) node.querySelectorAll(".scrolls").forEach((pane, place) => (pane.scrollTop = scrolled[place] ?? 0));
  if (hadFocus) (same ?? controls[0])?.focus({ preventScroll: true });
}

// A button that is off keeps the focus, which a disabled one would lose.
export function button(text, act, attributes = {}) {
  const click = (event) => event.currentTarget.getAttribute("aria-disabled") === "true" || act();
  return element("button", { type: "button", click, ...attributes }, text);
}

export function enable(control, isOn) {
  control.setAttribute("aria-disabled", String(!isOn));
}

export function complain(...message) {
  fill(document.getElementById("fault"), message);
}
