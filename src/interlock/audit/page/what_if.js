// The what-if panel: the formula on the page, and nothing else.

const RATES = { cache_read: "cache read", cache_write: "cache write", output: "output" };

function slidersFor(run) {
  // The steady growth that gives the run's mean prompt, so that a run with compactions starts near its real cost.
  const growth = run.turns > 1 ? Math.max(0, (2 * (run.mean_prompt - run.opening)) / (run.turns - 1)) : 0;
  const misses = run.cached ? run.breaks.length : run.turns - 1;
  return [
    ["rules", "R: a long rule prompt, tokens", 8000, 50000],
    ["contract", "C: the contract, tokens", 250, 5000],
    ["turns", "N: turns", run.turns, 200, 1],
    ["changes", "B: turns on which the prefix changes", misses, Math.max(200, 2 * run.turns)],
    ["opening", "P: the opening prompt, tokens", run.opening, 100000],
    ["growth", "G: growth per turn, tokens", growth, 5000],
    ["reply", "O: output per turn, tokens", run.mean_output, 2000],
  ];
}

// Where a provider charges nothing extra to write its cache, a miss costs the input rate.
function ratesFor({ price, cached, hour_writes }) {
  if (!price) return {};
  const write = cached ? (hour_writes ? price.cache_write_1h : price.cache_write) : null;
  return { cache_read: price.cache_read ?? price.input, cache_write: write ?? price.input, output: price.output };
}

function simulate(given, rules) {
  const changes = Math.min(given.changes, given.turns - 1);
  const changesBy = (turn) => Math.floor(((turn - 1) * changes) / (given.turns - 1));
  const tokens = { cache_read: 0, cache_write: 0, output: given.turns * given.reply };
  for (let turn = 1; turn <= given.turns; turn++) {
    const prompt = given.opening + rules + given.growth * (turn - 1);
    const read = turn === 1 || changesBy(turn) > changesBy(turn - 1) ? 0 : prompt - given.growth;
    tokens.cache_read += read;
    tokens.cache_write += prompt - read;
  }
  const sum = (weight) => Object.keys(RATES).reduce((total, kind) => total + tokens[kind] * weight(kind), 0);
  const cost = sum((kind) => given[kind] / 1e6);
  return { tokens: sum(() => 1), cost: Number.isNaN(cost) ? null : cost };
}

function updateWhatIf() {
  const inputs = [...byId("what-if").querySelectorAll("input")];
  const given = Object.fromEntries(inputs.map((input) => [input.name, input.validity.rangeUnderflow ? NaN : input.valueAsNumber]));
  for (const output of byId("sliders").querySelectorAll("output")) output.value = whole(given[output.dataset.name]);
  const [plain, long, short] = [0, given.rules, given.contract].map((rules) => simulate(given, rules));
  drawBars(byId("outcomes"), [
    { name: "No rules added", ...plain },
    { name: "With the rule prompt", ...long },
    { name: "With the contract", ...short },
  ]);
  const tokens = `${whole(Math.abs(long.tokens - short.tokens))} tokens`;
  const gap = long.cost === null ? tokens : `${dollars(Math.abs(long.cost - short.cost))} and ${tokens}`;
  const hint = long.cost === null ? " Fill in the prices to see dollars." : "";
  byId("difference").textContent = `The contract takes ${gap} ${short.tokens > long.tokens ? "more" : "less"} per run.${hint}`;
}

function startWhatIf(run) {
  const slider = ([name, title, start, max, min = 0]) => {
    const value = Math.round(start);
    const input = element("input", { type: "range", id: name, name, min, max: Math.max(max, 2 * value), value });
    return element("label", { for: name }, title, element("output", { "data-name": name }), input);
  };
  const rates = ratesFor(run);
  const rate = ([name, title]) =>
    element("label", {}, title, element("input", { type: "number", name, min: 0, step: "any", value: rates[name] ?? "" }));
  byId("sliders").replaceChildren(...slidersFor(run).map(slider));
  byId("rates").replaceChildren(byId("rates").querySelector("legend"), ...Object.entries(RATES).map(rate));
  byId("audited").textContent =
    `P, G, O, N, B and the prices start from the audited run, whose cost was ${costOf(run)}. ` +
    (run.is_estimate ? "Its output is estimated from the replies' text. " : "") +
    "R and C start as round examples: set them to your own sizes, at about 4 characters a token.";
  updateWhatIf();
}
