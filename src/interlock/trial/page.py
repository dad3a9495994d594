"""The report as one self-contained page, with each phase's interval plotted over the baseline's noise."""

from collections.abc import Iterable, Sequence
from html import escape

from interlock.model.text import printable
from interlock.trial import report
from interlock.trial.comparison import PhaseComparison, baseline_noise
from interlock.trial.decision import TrialDecision
from interlock.trial.masking import mask_text
from interlock.trial.optimize import Optimization, patch_of
from interlock.trial.spec import Spec
from interlock.trial.statistics import PHASE_NAMES, axis_reach, chance, points
from interlock.trial.trial import TrialResult

_LEFT, _WIDTH, _ROW = 130, 400, 30
_STYLE = """
:root { color-scheme: light dark; --line: #8886; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 54rem; margin: 2rem auto; padding: 0 1rem; }
section { border-top: 1px solid var(--line); margin-top: 1.5rem; }
h2 { font-size: 1.1rem; } h2, p { overflow-wrap: anywhere; white-space: pre-line; }
.accept { color: #1f9d55; } .reject, .invalid { color: #dc4040; } .inconclusive { color: #b7791f; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
td, th { padding: .1rem 1.5rem .1rem 0; text-align: right; } tr > :first-child { text-align: left; }
pre { background: #8881; padding: .75rem; overflow-x: auto; } ins, del { text-decoration: none; }
ins { background: #1f9d5533; } del { background: #dc404033; }
svg { width: 100%; font-size: 13px; fill: currentColor; } .band { fill: #8883; } .axis { stroke: var(--line); }
.interval { stroke: #3b82f6; stroke-width: 3; } circle { fill: #3b82f6; }
"""


def trial_page(trial: TrialResult) -> str:
    evidence = _evidence(trial.decision, trial.spec, axis_reach(c.gain for c in trial.decision.comparisons))
    return _page("interlock trial", trial, evidence)


def optimization_page(optimization: Optimization) -> str:
    spec = optimization.spec
    reach = axis_reach(c.gain for round in optimization.rounds for c in round.decision.comparisons)
    sections = [
        f"<section><h2>Round {number}: {_text(round.hypothesis)}</h2>{_verdict(round.decision)}"
        f"{_evidence(round.decision, spec, reach)}{_diff(patch_of(spec, round.before, round.after))}</section>"
        for number, round in enumerate(optimization.rounds, 1)
    ]
    return _page("interlock optimize", optimization, _diff(optimization.patch) + "".join(sections))


def _page(title: str, outcome: TrialResult | Optimization, body: str) -> str:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}: {outcome.decision.verdict}</title><style>{_STYLE}</style>
<h1>{title}</h1>{_verdict(outcome.decision)}{body}
<section>{_paragraphs(report.closing_lines(outcome))}</section></html>
"""


def _verdict(decision: TrialDecision) -> str:
    return f'<p><b class="{decision.verdict}">{decision.verdict}</b> {_text(decision.reason)}</p>'


def _evidence(decision: TrialDecision, spec: Spec, reach: float) -> str:
    if not decision.comparisons:
        return ""
    heading, *rows = report.score_rows(decision.comparisons[-1], spec)
    table = _row("th", heading) + "".join(_row("td", row) for row in rows)
    plot = _plot(decision.comparisons, baseline_noise(decision.comparisons, spec.rule.trials) or 0, reach)
    return f"{plot}<table>{table}</table>{_paragraphs(report.remarks(decision, spec))}"


def _plot(comparisons: Sequence[PhaseComparison], band: float, reach: float) -> str:
    def x(gain: float) -> float:
        return round(_LEFT + _WIDTH * (1 + max(-1, min(1, gain / reach))) / 2, 1)

    height = _ROW * len(comparisons)
    shapes = [f'<rect class="band" x="{x(-band)}" width="{x(band) - x(-band):.1f}" height="{height}"/>']
    for tick in (-reach, 0, reach):
        shapes.append(f'<line class="axis" x1="{x(tick)}" x2="{x(tick)}" y2="{height + 4}"/>')
        shapes.append(f'<text x="{x(tick)}" y="{height + 18}" text-anchor="middle">{100 * tick:.0f}</text>')
    for row, comparison in enumerate(comparisons):
        y, gain = _ROW * row + _ROW // 2, comparison.gain
        figures = _text(f"{points(gain)}, {comparison.confidence:.0%}, {chance(comparison.p)}")
        shapes += [
            f'<text y="{y + 4}">{PHASE_NAMES[comparison.phase]}</text>',
            f'<line class="interval" x1="{x(gain.low)}" x2="{x(gain.high)}" y1="{y}" y2="{y}"/>',
            f'<circle cx="{x(gain.value)}" cy="{y}" r="5"/>',
            f'<text x="{x(reach) + 14}" y="{y + 4}">{figures}</text>',
        ]
    caption = "gain in pass rate, in points; the baseline's noise band is shaded"
    shapes.append(f'<text x="{x(0)}" y="{height + 36}" text-anchor="middle">{caption}</text>')
    return f'<svg viewBox="0 0 880 {height + 50}" role="img" aria-label="{caption}">{"".join(shapes)}</svg>'


def _diff(patch: str) -> str:
    tags = {"+": "ins", "-": "del"}
    lines = [(tags.get(line[:1], "span"), _text(line)) for line in mask_text(patch).splitlines()]
    return "<pre>" + "\n".join(f"<{tag}>{line}</{tag}>" for tag, line in lines) + "</pre>" if lines else ""


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{_text(line)}</p>" for line in lines)


def _text(text: str) -> str:
    return escape(printable(text))
