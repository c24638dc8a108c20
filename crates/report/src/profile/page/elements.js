// Building blocks. Every string becomes a text node or an attribute's value, and never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
const note = (...texts) => html("p", { class: "note" }, withCode(texts.filter(Boolean).join("")));
const meter = (share) => html("span", { class: "meter" }, html("span", { style: `width: ${100 * share}%` }));

const picture = (width, height, description, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description }, children);
const label = (x, y, text, style) => svg("text", { x, y, class: style }, text);
const gridLine = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, class: "grid" });
const box = (x, y, width, height, style, tip) =>
  svg("rect", { x, y, width, height, rx: 2, class: style }, tip && svg("title", {}, tip));

const range = (count) => Array.from({ length: count }, (_, index) => index);
const distinct = (numbers) => [...new Set(numbers)].sort((a, b) => a - b);
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 1 }).format;
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun, plural = `${noun}s`) => `${exact(count)} ${count === 1 ? noun : plural}`;

