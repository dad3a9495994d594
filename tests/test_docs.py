"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest

from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.policy.parse import parse
from interlock.rules.catalogue import CATALOGUE, RECOMMENDED, load
from tests.judging import comparison_of, findings_of, verdict_on

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs/generate.py")["generated"]().items():
        assert path.read_text("utf-8") == text, "Run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), (target, anchor)


def test_each_policy_example_loads():
    examples = [text for page in PAGES if page.stem != "trials" for text in blocks(page, "toml")]
    assert len(examples) > 4
    for text in examples:
        assert parse(text, CATALOGUE).document == tomllib.loads(text)


@pytest.mark.parametrize(
    "rule", [rule for rule in map(load, RECOMMENDED) if rule.compare or rule.scan], ids=lambda r: r.id
)
def test_each_rules_example_is_found(rule):
    assert findings_of(verdict_on(rule.example.before, rule.example.after), rule.id)


def test_the_rule_in_the_contributing_guide_works():
    namespace = {}
    exec(blocks(ROOT / "CONTRIBUTING.md", "python")[0], namespace)
    rule = namespace["RULE"]
    change, _ = build_change(comparison_of(rule.example.before, rule.example.after), DEFAULT_POLICY)
    assert [finding.rule for finding in run_rules(change, DEFAULT_POLICY, [rule]).findings] == [rule.id]


def test_the_api_example_runs(shop):
    done = shop.run(sys.executable, "-c", blocks(ROOT / "docs/api.md", "python")[0])
    assert done.returncode == 0, done.stderr


def test_the_demo_shows_the_denial_that_the_readme_does(project):
    done = project.run(sys.executable, ROOT / "examples/demo.py")
    assert done.returncode == 0, done.stderr
    assert " ".join(blocks(ROOT / "README.md", "text")[0].split()) in " ".join(done.stdout.split())
