const byId = (id) => document.getElementById(id);

// Names come from users' files: they only ever become text nodes, with the
// characters that hide or reorder text spelt out.
const visible = (text) =>
  String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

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

const flag = (name, on) => (on ? "." + name : "");
const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const number = (n) => numberFormat.format(n);
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const byName = new Intl.Collator("en", { numeric: true }).compare;

function some(names, limit) {
  if (names.length <= limit + 1) return names.join(", ");
  return `${names.slice(0, limit).join(", ")} and ${number(names.length - limit)} more`;
}

// groups returns [key, items] pairs, sorted by key.
function groups(items, key) {
  return [...Map.groupBy(items, key)].sort(([a], [b]) => byName(a, b));
}

// capped draws the first items, and a button that draws the rest.
function capped(items, limit, draw) {
  if (items.length <= limit + 1) return items.map(draw);
  const more = el("button.chip.other", { type: "button" }, `${number(items.length - limit)} more`);
  more.onclick = () => {
    const rest = items.slice(limit).map(draw);
    more.replaceWith(fill(document.createDocumentFragment(), rest));
    (rest[0].querySelector("button, a") ?? rest[0]).focus();
  };
  return [items.slice(0, limit).map(draw), more];
}

const badge = (tone, text) => el("span.badge." + tone, null, text);

// segment is a radio button or a checkbox, drawn as part of a bar.
function segment(input, ...label) {
  return el("label", null, el("input", input), label);
}
