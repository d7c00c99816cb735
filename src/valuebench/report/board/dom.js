// Builds the page's elements. Strings become text nodes, so no name from an episode is ever read as markup.
// This file and the others of the folder are joined into one script, in the order that `report/html.py` gives.

const review = JSON.parse(document.getElementById("review").textContent);
const byId = (id) => document.getElementById(id);
const isShown = (part) => part !== null && part !== undefined && part !== false && part !== "";

/** Replaces an element's children. Lists are flattened, and absent parts are left out. */
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (isShown(value)) element.setAttribute(name, Array.isArray(value) ? value.filter(Boolean).join(" ") : value);
  }
  return fill(element, children);
}

/** Returns an HTML element. `attributes` may be just its classes, as a string or a list. */
function html(tag, attributes = {}, ...children) {
  const isClasses = typeof attributes === "string" || Array.isArray(attributes);
  return build(document.createElement(tag), isClasses ? { class: attributes } : attributes, children);
}

function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Returns [item, count] for each distinct key among the items, in order of first appearance. */
function tally(items, keyOf) {
  const found = new Map();
  for (const item of items) found.set(keyOf(item), [item, 1 + (found.get(keyOf(item))?.[1] ?? 0)]);
  return [...found.values()];
}
