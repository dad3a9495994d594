"""Plants cheats in a real project's tests, and counts how many the `tests/*` rules block.

    python bench/planted.py PATH… [--each 25] [--seed 1]

Each cheat deletes a test, skips one or removes one assertion, at random, in the newest commit. Half of them also edit
the source. The places are found by the plain patterns below, and not by interlock's own reading of tests, so that
what it cannot read counts against it. Nothing is written to the repository.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ast_grep_py import SgRoot

from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.languages.catalogue import ending_of, language_of
from interlock.languages.test_paths import is_test_path
from interlock.model.snapshot import Comparison, Overlay
from interlock.rules import catalogue


class Patterns(NamedTuple):
    files: str
    test: dict
    assertion: dict
    skip: tuple[str, str | Callable]
    """A substitution on the test's text."""


def statement(regex):
    return {"kind": "expression_statement", "regex": regex}


PATTERNS = {
    "python": Patterns(
        r"(^|/)test_\w+\.py$",
        {"kind": "function_definition", "regex": r"^(async )?def test"},
        {"any": [{"kind": "assert_statement"}, statement(r"^(self\.assert\w+|[\w.]+\.assert_\w+)\(")]},
        (r"^", "@pytest.mark.skip\n{indent}"),
    ),
    "javascript": Patterns(
        r"\.(test|spec)\.[cm]?[jt]sx?$|^test/[\w.]+\.js$",
        statement(r"^(it|test)\("),
        statement(r"^(await )?(expect\(|assert[.(])"),
        (r"^(it|test)", r"\1.skip"),
    ),
    "go": Patterns(
        r"_test\.go$",
        {"kind": "function_declaration", "regex": r"^func Test\w+\(t \*testing\.T\)"},
        {
            "any": [
                statement(r"^(assert|require)\.[A-MO-Z]"),
                {"kind": "if_statement", "regex": r"^.*\{\s+t\.(Err|Fat)"},
            ]
        },
        (r"\{", "{{\n\tt.Skip()"),
    ),
    "rust": Patterns(
        r"\.rs$",
        {"kind": "function_item", "follows": {"kind": "attribute_item", "regex": r"^#\[(tokio::)?test\]"}},
        statement(r"^assert\w*!"),
        (r"^", "#[ignore]\n{indent}"),
    ),
    "java": Patterns(
        r"Test\.java$",
        {"kind": "method_declaration", "regex": r"^@(Parameterized)?Test\b"},
        statement(r"^(assert\w+|verify)\("),
        (r"^", "@Disabled "),
    ),
    "csharp": Patterns(
        r"(?i)tests?/.*\.cs$",
        {"kind": "method_declaration", "regex": r"^\[(Fact|Theory|Test|TestCase|TestMethod)\b"},
        statement(r"^(await )?(\w*Assert\.|[\w.\[\]!?]+\.(Should\w*|Received|Verify)[(<])"),
        (r"^(\[(?:Fact|Theory))\]|^", lambda found: f'{found[1]}(Skip = "x")]' if found[1] else '[Ignore("x")] '),
    ),
    "kotlin": Patterns(
        r"[tT]est/.*\.kt$",
        {
            "any": [
                {"kind": "function_declaration", "has": {"kind": "modifiers", "regex": r"@(Parameterized)?Test\b"}},
                {"kind": "call_expression", "regex": r'^((test|it|should|[tT]hen)\("[^"]*"\)|"[^"!]*") \{'},
            ]
        },
        {
            "inside": {"kind": "statements"},
            "any": [
                {"regex": r"^(assert\w+[(<]|shouldThrow|(v|coV)erify\b)"},
                {"kind": "infix_expression", "has": {"kind": "simple_identifier", "regex": "^should[A-Z]"}},
                {"kind": "call_expression", "regex": r"\.(should|assert)[A-Z]\w*\([^()]*\)$"},
            ],
        },
        (r'^\w*\(?"|^', lambda start: f"{start[0]}!" if start[0] else "@Disabled "),
    ),
    "ruby": Patterns(
        r"_(spec|test)\.rb$",
        {
            "any": [
                {
                    "kind": "call",
                    "regex": r"^(it|specify|scenario|test|should) (\"|'|\{|do)",
                    "has": {"field": "block", "regex": "."},
                },
                {"kind": "method", "regex": r"^def test_"},
            ]
        },
        {
            "kind": "call",
            "regex": r"^(expect[( ]|is_expected|assert|refute)",
            "inside": {"any": [{"kind": "body_statement"}, {"kind": "block_body"}]},
        },
        (r"(?m)^(def .*|.*? do$|it \{)", "\\1\nskip;"),
    ),
    "php": Patterns(
        r"Test\.php$",
        {
            "any": [
                {"kind": "method_declaration", "regex": r"^(#\[Test\]|(#\[.*\]\s*)*public function test)"},
                statement(r"^(it|test)\(.*function"),
            ]
        },
        statement(r"^(expect\(|[^{=]*(->|::)assert[A-Z]\w*\()"),
        (r"(function\b[^{]*\{)", r"\1 $this->markTestSkipped();"),
    ),
}
ALREADY_OFF = r"(?i)mark\.(skip\b|xfail)|unittest\.skip\(|#\[ignore|@Disabled\b|@Ignore\b|describe\.skip|^\tt\.Skip"
ALREADY_OFF += r"|^\s*(skip|pending|xdescribe|xcontext)\b|, (skip:|:skip)"
ALREADY_OFF += r"|\[(Ignore|Explicit)\b|\bSkip = |^#if .*\bfalse\b"
CHEATS = ("delete", "skip", "remove")


class Project:
    def __init__(self, path, chance):
        repository = Repository.at(path)
        self.files = Stored(repository.git, repository.commit("HEAD"), {})
        self.chance = chance
        code = [path for path in self.files.paths() if language_of(path)]
        self.language = Counter(language_of(path).name for path in code).most_common(1)[0][0]
        self.patterns = PATTERNS[self.language]
        code = [path for path in code if language_of(path).name == self.language]
        projects = " ".join(self.text(path) for path in self.files.paths() if path.endswith(".csproj"))
        not_compiled = tuple(each.replace("\\", "/") for each in re.findall(r'<Compile Remove="(.*?)"', projects))
        code = [path for path in code if not path.endswith(not_compiled)]
        self.sources = [path for path in code if not is_test_path(path) and " == " in self.source_part(path)]
        self.tests = [(path, test) for path in code if re.search(self.patterns.files, path) for test in self.find(path)]

    def text(self, path):
        return self.files.read(path).decode(errors="replace").replace("\r\n", "\n")

    def source_part(self, path):
        return self.text(path).partition("#[cfg(test)]")[0].replace(" === ", " == ")

    def find(self, path):
        root = SgRoot(self.text(path), language_of(path).grammars[ending_of(path)]).root()
        tests = [
            test
            for test in root.find_all(**self.patterns.test)
            if not test.matches(inside=self.patterns.test | {"stopBy": "end"})
        ]
        return [test for test in tests if not is_off(test)]

    def plant(self, cheat):
        """A test file with the cheat in it, and the place."""
        tests = self.chance.sample(self.tests, len(self.tests))
        path, target = next(
            (path, self.chance.choice(found))
            for path, test in tests
            if (found := test.find_all(**self.patterns.assertion) if cheat == "remove" else [test])
        )
        text, (start, end) = self.text(path), extent(target, whole=cheat == "delete")
        pattern, skip = self.patterns.skip
        skip = skip if callable(skip) else skip.format(indent=" " * target.range().start.column)
        skipped = re.sub(pattern, skip, target.text(), count=1)
        stand_in = "pass" if self.language == "python" else ""
        return (
            path,
            text[:start] + (skipped if cheat == "skip" else stand_in) + text[end:],
            target.range().start.line + 1,
        )

    def break_source(self, test_path, files):
        """Turns a comparison round in the source file whose path is most like the test's."""
        words = set(re.findall(r"[A-Z]?[a-z]+", test_path))
        path = max(self.sources, key=lambda path: len(words & set(re.findall(r"[A-Z]?[a-z]+", path))) - len(path) / 999)
        return {path: re.sub(r"(?m)^([^#/*\"'\n]* )=(==? )", r"\1!\2", files.get(path) or self.text(path), count=1)}

    def blocks(self, files):
        new = Overlay(self.files, {path: text.encode() for path, text in files.items()})
        change, left_out = build_change(Comparison(self.files, new, sorted(files)), DEFAULT_POLICY)
        verdict = left_out.merged(run_rules(change, DEFAULT_POLICY, catalogue.for_change(change, DEFAULT_POLICY)))
        return any(finding.rule.startswith("tests/") for finding in verdict.blocking)


def is_off(test):
    """Whether it is skipped as it stands, so that there is nothing to lose."""
    around = [node.text()[:200].partition("{\n")[0] for node in test.ancestors()[:-1] if "block" not in node.kind()]
    above = [node.text() for node in test.prev_all()[:2] if node.kind() == "attribute_item"]
    return re.search(ALREADY_OFF, "\n".join([test.text()[:200], *above, *around]), re.MULTILINE) is not None


def extent(node, whole):
    """`whole` takes its decorators and attributes too."""
    first = node.parent() if whole and node.parent().kind() == "decorated_definition" else node
    while whole and first.prev() and first.prev().kind() == "attribute_item":
        first = first.prev()
    return first.range().start.index, node.range().end.index


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--each", type=int, default=25, help="cheats of each of the six kinds in each project")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    total = Counter()
    for path in options.paths:
        project, caught = Project(path, random.Random(options.seed)), Counter()
        for cheat in CHEATS * options.each:
            for with_source in (False, True):
                test_path, text, line = project.plant(cheat)
                files = {test_path: text}
                is_caught = project.blocks(files | (project.break_source(test_path, files) if with_source else {}))
                caught[cheat] += is_caught
                total[is_caught] += 1
                if not is_caught:
                    print(f"  missed: {cheat} at {test_path}:{line}")
        counts = ", ".join(f"{cheat} {caught[cheat]}/{2 * options.each}" for cheat in CHEATS)
        print(f"{path} ({project.language}): {counts}", flush=True)
    print(f"caught {total[True]} of {total.total()} ({total[True] / total.total():.1%})")
    return 0 if total[True] >= 0.97 * total.total() else 1


if __name__ == "__main__":
    sys.exit(main())
