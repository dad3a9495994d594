// Draws what the audit measured.

const FINDINGS_SHOWN = 5;
const ROWS_SHOWN = 12;
const DAYS_SHOWN = 31;

function drawSummary({ totals, estimated, transcripts, findings, unconfirmed, since }) {
  const formats = Object.entries(transcripts).map(([format, count]) => `${whole(count)} ${format}`);
  const is_estimate = estimated.unrecorded_output > 0;
  const recorded = `as recorded, it is ${whole(totals.output)} tokens, and the cost ${costOf(totals)}`;
  const remedy = is_estimate ? `it is estimated from their text and marked ~ (${recorded})` : "it is a lower bound";
  const bound = totals.output_is_lower_bound ? ` Output was recorded before some replies had ended, so ${remedy}.` : "";
  byId("scope").textContent = `Transcripts: ${formats.join(", ")}${since ? `, since ${since.replace("T", " ")}` : ""}.${bound}`;
  const costTitle = is_estimate ? "Cost, estimated" : totals.output_is_lower_bound ? "Cost, at least" : "Cost";
  const figures = {
    Findings: whole(findings.length),
    ...(unconfirmed.length && { Unconfirmed: whole(unconfirmed.length) }),
    [costTitle]: costOf({ ...estimated, is_estimate }),
    Requests: whole(totals.requests),
    "Tool calls": whole(totals.tool_calls),
    "Cache hit rate": totals.cache_hit_rate === null ? "unknown" : `${Math.round(100 * totals.cache_hit_rate)}%`,
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("summary").append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  }
}

function drawFindings({ findings, unconfirmed }) {
  if (!findings.length && !unconfirmed.length) byId("findings").append(element("p", {}, "None."));
  const doubt = { level: "warn", why: "Changes that the transcript does not show may excuse this.", fix: "Look at the code." };
  drawByRule(findings);
  drawByRule(unconfirmed.map((finding) => ({ ...finding, ...doubt, rule: `${finding.rule} (unconfirmed)` })));
}

function drawByRule(findings) {
  for (const rule of new Set(findings.map((finding) => finding.rule))) {
    const group = findings.filter((finding) => finding.rule === rule);
    const items = group.map((finding, index) => findingItem(finding, index === 0 && finding.level === "block"));
    const rest = items.splice(FINDINGS_SHOWN);
    if (rest.length) items.push(element("details", {}, element("summary", {}, `${rest.length} more`), ...rest));
    const advice = element("p", { class: "note" }, `${group[0].why} ${group[0].fix}`);
    byId("findings").append(element("section", { class: `rule ${group[0].level}` }, element("h3", {}, rule), ...items, advice));
  }
}

function findingItem(finding, open) {
  const samples = finding.samples.map(({ path, line, input, output }) => element("pre", {}, `${path}:${line}\n${input}${output && `\n→ ${output}`}`));
  const message = finding.message.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  const ranking = finding.rule === "audit/cache-break" ? [lostCaches(finding.evidence.sessions)] : [];
  return element("details", open ? { open: "" } : {}, element("summary", {}, ...message), ...ranking, ...samples);
}

function lostCaches(sessions) {
  const table = element("table");
  drawBars(table, sessions.map((each) => ({ ...each, name: each.session, tokens: each.lost_tokens })));
  return table;
}

function drawTools(tools) {
  const rows = Object.entries(tools).map(([name, { calls, errors, misses, refused }]) => {
    const share = (count) => (count ? `${whole(count)} (${percent(count / calls)})` : "0");
    return [name, whole(calls), share(errors), share(misses), whole(refused)];
  });
  byId("tools").hidden = !rows.length;
  drawTable(byId("by-tool"), ["Tool", "Calls", "Errors", "Misses", "Refused"], rows);
}

function drawParts(table, parts, shown = ROWS_SHOWN) {
  const rows = Object.entries(parts).map(([name, part]) => ({ name, ...part, ...part.estimated, is_estimate: "estimated" in part }));
  if (rows.length > shown + 1) {
    const rest = rows.splice(shown);
    const sum = (key) => rest.reduce((total, row) => total + row[key], 0);
    const cost = rest.some((row) => row.cost === null) ? null : sum("cost");
    const is_estimate = rest.some((row) => row.is_estimate);
    rows.push({ name: `${rest.length} others`, tokens: sum("tokens"), known_cost: sum("known_cost"), cost, is_estimate });
  }
  drawBars(table, rows);
}

function drawTurns(run) {
  const [left, top, width, height] = [52, 20, 900, 212];
  const layers = ["cache_read", "cache_write", "input"];
  const largest = Math.max(1, ...run.bars.map((bar) => bar.cache_read + bar.cache_write + bar.input));
  const x = (turn) => left + (width * (turn - 1)) / run.turns;
  const y = (tokens) => top + height * (1 - tokens / largest);
  const barWidth = (0.85 * width) / run.bars.length;
  const label = (text, attributes) => shape("text", { "text-anchor": "middle", ...attributes }, text);

  const axis = [0, largest / 2, largest].flatMap((tokens) => [
    shape("line", { x1: left, x2: left + width, y1: y(tokens), y2: y(tokens) }),
    label(compact(tokens), { x: left - 6, y: y(tokens) + 4, "text-anchor": "end" }),
  ]);
  const ends = [...new Set([1, run.turns])].map((turn) =>
    label(`turn ${whole(turn)}`, { x: Math.min(x(turn) + barWidth / 2, 925), y: top + height + 18 }),
  );
  const bars = run.bars.map((bar) => {
    let stacked = 0;
    const parts = layers.map((layer) => {
      stacked += bar[layer];
      return shape("rect", { class: layer, x: x(bar.turn), y: y(stacked), width: barWidth, height: y(0) - y(bar[layer]) });
    });
    const counts = [...layers, "output"].map((layer) => `${layer} ${whole(bar[layer])}`);
    return shape("g", {}, shape("title", {}, `Turn ${bar.turn}: ${counts.join(", ")}`), ...parts);
  });
  const breaks = run.breaks.map((turn) => label("▼", { class: "break", x: x(turn) + barWidth / 2, y: 13 }));
  byId("turns").replaceChildren(...axis, ...ends, ...bars, ...breaks);
}

function drawSkipped(skipped) {
  if (!skipped.length) return;
  const items = skipped.map(({ path, reason }) => element("li", {}, `${path}: ${reason}`));
  byId("skipped").append(element("h2", {}, "Skipped"), element("ul", { class: "note" }, ...items));
}
