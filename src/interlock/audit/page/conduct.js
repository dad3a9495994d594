// Draws how often each rule was broken, overall and in each period.

const perHundred = (rate) => (rate.per_100_edits === null ? "no edits" : rate.per_100_edits.toFixed(2));

function drawConduct(conduct, coverage) {
  const rules = Object.entries(conduct.rules);
  const periods = Object.entries(conduct.by_period);
  byId("conduct").hidden = !conduct.sessions;
  byId("coverage").textContent = coverage.join(" ");
  byId("periods").hidden = !rules.length || periods.length < 2;
  if (!rules.length) return;

  const name = (rule, rate) => element("span", { class: `level ${rate.blocking ? "block" : "warn"}` }, rule);
  const figures = (rate) => [whole(rate.violations), whole(rate.blocking), perHundred(rate), percent(rate.session_share)];
  const headings = ["Rule", "Found", "Blocks", "Per 100 edits", "Sessions"];
  drawTable(byId("rates-by-rule"), headings, rules.map(([rule, rate]) => [name(rule, rate), ...figures(rate)]));

  const stacked = (top, bottom) => element("span", {}, top, element("small", {}, bottom));
  const row = ([rule, overall]) => {
    const rates = periods.map(([, period]) => period.rules[rule]);
    const highest = Math.max(...rates.map((rate) => rate?.per_100_edits ?? 0)) || 1;
    const shaded = (rate) => ({ class: "shaded", style: `--share: ${(35 * rate.per_100_edits) / highest}%` });
    const cell = (rate) => (rate ? element("td", shaded(rate), stacked(perHundred(rate), percent(rate.session_share))) : "0");
    return [name(rule, overall), ...rates.map(cell)];
  };
  byId("periods-title").textContent = `By ${conduct.period}`;
  const columns = periods.map(([start, period]) => stacked(start, counted(period.edits, "edit")));
  drawTable(byId("rates-by-period"), ["Rule", ...columns], rules.map(row));
  byId("rates-by-period").parentElement.scrollLeft = byId("rates-by-period").scrollWidth; // the latest are in view
}
