"""Draws the log's findings over time: all of them and each rule's, on one axis, with a colour for each agent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from interlock.model.text import plural
from interlock.page import Markup, tag
from interlock.report.content import Report, fates_in_words
from interlock.session.log import MAX_SECONDS, Fate

_LEAST_DAYS = 7
_MOST_COLUMNS = 46
_COLOURS = 6

Counts = Counter[tuple[int, str]]
"""The findings in each column, by agent."""


class TimeAxis:
    """The days of a report, as columns of a day or, where those would be too many, of a week."""

    def __init__(self, report: Report) -> None:
        days = [date.fromisoformat(day) for entry in report.log for day, _ in entry.days]
        self.last = max(date.fromtimestamp(report.made), *days)
        if report.scope.since is None:
            self.start = min(date.fromtimestamp(entry.time) for entry in report.log)
        else:
            self.start = date.fromtimestamp(max(report.scope.since, report.made - MAX_SECONDS))
        length = max((self.last - self.start).days + 1, _LEAST_DAYS)
        self.step = 1 if length <= _MOST_COLUMNS else 7
        self.columns = -(-length // self.step)
        self.first = self.last - timedelta(self.columns * self.step - 1)

    def column_of(self, day: date) -> int:
        return (day - self.first).days // self.step

    def label(self, column: int) -> str:
        day = self.first + timedelta(column * self.step)
        return f"{day:%b} {day.day}"


def timeline(report: Report) -> Iterator[Markup]:
    """Yield the charts. A finding counts once for each day and agent that it was found for."""
    if not report.log:
        return
    axis = TimeAxis(report)
    by_rule: dict[str, Counts] = defaultdict(Counter)
    fates: dict[str, Counter[Fate]] = defaultdict(Counter)
    for entry in report.log:
        fates[entry.finding.rule][entry.fate] += 1
        days = ((date.fromisoformat(day), agent) for day, agent in entry.days)
        by_rule[entry.finding.rule].update((axis.column_of(day), agent) for day, agent in days if day >= axis.start)
    everything: Counts = sum(by_rule.values(), Counter())
    totals = Counter(agent for _, agent in everything.elements())
    agents = {agent: f"agent-{number % _COLOURS}" for number, (agent, _) in enumerate(totals.most_common())}
    tallest = _tallest([everything])
    ticks = (tag("span", axis.label(column)) for column in (0, axis.columns // 2, axis.columns - 1))
    legend = (tag("li", tag(f"i.{colour}"), agent, tag("b", f"{totals[agent]:,}")) for agent, colour in agents.items())
    scale = tag("p.scale", f"{tallest:,} a {'day' if axis.step == 1 else 'week'}")
    chart = tag("div", scale, _columns(everything, axis, agents, tallest), tag("p.ticks", ticks))
    yield tag("div.series.total", tag("ul.legend", legend), chart)
    tallest = _tallest(list(by_rule.values()))
    for rule in sorted(by_rule, key=lambda rule: -by_rule[rule].total()):
        name = tag("div", tag("code", rule), tag("p.note", fates_in_words(fates[rule])))
        yield tag("div.series", name, _columns(by_rule[rule], axis, agents, tallest))


def _tallest(series: Sequence[Counts]) -> int:
    heights = (Counter(column for column, _ in counts.elements()) for counts in series)
    return max((height for each in heights for height in each.values()), default=1)


def _columns(counts: Counts, axis: TimeAxis, agents: Mapping[str, str], tallest: int) -> Markup:
    columns = []
    for column in range(axis.columns):
        found = {agent: count for agent in agents if (count := counts[column, agent])}
        bars = (
            tag(f"i.{agents[agent]}", style=f"height:{100 * count / tallest:.1f}%") for agent, count in found.items()
        )
        told = ", ".join(f"{agent} {count}" for agent, count in found.items()) or "none"
        columns.append(tag("span", bars, title=f"{axis.label(column)}: {told}"))
    return tag(
        "div.columns", columns, role="img", aria_label=f"{plural(counts.total(), 'finding')} since {axis.label(0)}"
    )
