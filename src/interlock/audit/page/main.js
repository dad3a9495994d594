const data = JSON.parse(byId("data").textContent);

drawSummary(data);
drawConduct(data.conduct, data.coverage);
drawFindings(data);
drawTools(data.by_tool);
drawParts(byId("by-source"), data.by_source);
drawParts(byId("by-type"), data.by_type);
drawParts(byId("by-model"), data.by_model);
drawParts(byId("by-session"), data.by_session);
drawParts(byId("by-day"), Object.fromEntries(Object.entries(data.by_day).reverse()), DAYS_SHOWN);
drawSkipped(data.skipped);

function showRun() {
  const run = data.runs[byId("run").selectedIndex];
  drawTurns(run);
  startWhatIf(run);
}

for (const run of data.runs) {
  const name = run.path.split(/[\\/]/).pop() + (run.subagent ? `, subagent ${run.subagent}` : "");
  byId("run").append(element("option", {}, `${name}: ${run.model}, ${whole(run.turns)} turns, cost ${costOf(run)}`));
}
byId("run").addEventListener("change", showRun);
byId("what-if").addEventListener("input", updateWhatIf);
if (data.runs.length) showRun();
else byId("run-panels").hidden = true;
