// Helpers that make elements and words.

const byId = (id) => document.getElementById(id);

// Names come from users' files: they only ever become text nodes, with the
// characters that hide or reorder text spelt out.
function visible(text) {
  const escape = (character) => "\\u" + character.codePointAt(0).toString(16).padStart(4, "0");
  return String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
}

// fill replaces the children of an element. Those that are false, null or ""
// are left out, so that a condition can stand in the list.
function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) fragment.append(child instanceof Node ? child : visible(child));
  }
  element.replaceChildren(fragment);
  return element;
}

// el("span.chip.left", {title: "..."}, children) makes an element.
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

// classIf gives a class to add to a selector of el, if the condition holds.
const classIf = (name, condition) => (condition ? "." + name : "");

const badge = (tone, text) => el("span.badge." + tone, null, text);
const muted = (text) => el("span.muted", null, text);
const button = (selector, onclick, ...children) => el(selector, { type: "button", onclick }, children);

// segment is a radio button or a checkbox, drawn as part of a bar.
const segment = (input, ...label) => el("label", null, el("input", input), label);

// setValue leaves an input alone that has the value, so that its cursor stays where it is.
function setValue(id, value) {
  if (byId(id).value !== value) byId(id).value = value;
}

// unfolder is a button that gives its place to some items.
function unfolder(label, items, draw) {
  const unfold = () => {
    const drawn = items.map(draw);
    self.replaceWith(fill(document.createDocumentFragment(), drawn));
    const firstControl = drawn[0].querySelector("button, a") ?? drawn[0];
    firstControl.focus();
  };
  const self = button("button.chip.other.folded", unfold, label);
  return self;
}

// capped draws the first items, and a button that draws the rest.
function capped(items, limit, draw) {
  if (items.length <= limit + 1) return items.map(draw);
  const rest = items.slice(limit);
  return [items.slice(0, limit).map(draw), unfolder(`${number(rest.length)} more`, rest, draw)];
}

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const number = (n) => numberFormat.format(n);
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (fraction) => Math.round(fraction * 100) + "%";
const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const byName = new Intl.Collator("en", { numeric: true }).compare;

// some gives "a, b", or beyond the limit "a, b and 3 more".
function some(names, limit) {
  if (names.length <= limit + 1) return names.join(", ");
  return `${names.slice(0, limit).join(", ")} and ${number(names.length - limit)} more`;
}

// sortedGroups returns [key, items] pairs, sorted by key.
function sortedGroups(items, key) {
  return [...Map.groupBy(items, key)].sort(([a], [b]) => byName(a, b));
}
