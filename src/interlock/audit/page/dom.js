// Builds elements. A string child becomes a text node, so transcript text can never become markup.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("turns").namespaceURI, tag), attributes, children);

const whole = (number) => Math.round(number).toLocaleString("en-US");
const compact = (number) => number.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });

function dollars(amount) {
  if (amount === null) return "unknown";
  const digits = amount >= 1 || amount === 0 ? 2 : 4;
  return "$" + amount.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

// Rows of {name, tokens, cost}. The bars show cost if all of it is known, and otherwise tokens.
function drawBars(table, rows) {
  const measure = rows.every((row) => row.cost !== null) && rows.some((row) => row.cost) ? "cost" : "tokens";
  const largest = Math.max(...rows.map((row) => row[measure])) || 1;
  const line = (row) => {
    const bar = element("div", { class: "bar", style: `width: ${(100 * row[measure]) / largest}%` });
    const cells = [row.name, bar, `${row.is_estimate ? "~" : ""}${compact(row.tokens)} tokens`, costOf(row)];
    return element("tr", { title: row.name }, ...cells.map((cell) => element("td", {}, cell)));
  };
  table.replaceChildren(...rows.map(line));
}

function costOf(part) {
  const cost = part.cost === null && part.known_cost ? `${dollars(part.known_cost)} + unknown` : dollars(part.cost);
  return part.is_estimate && cost.startsWith("$") ? `~${cost}` : cost;
}

// A table with headings. Each row is a list of cells, the first of which names it.
function drawTable(table, headings, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => (cell.tagName === "TD" ? cell : element(tag, {}, cell))));
  table.replaceChildren(line("th", headings), ...rows.map((row) => line("td", row)));
}

const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
