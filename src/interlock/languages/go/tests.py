"""Tests in Go's `testing`, with testify, and in Ginkgo."""

import re
from collections.abc import Iterator

from interlock.languages.go import ginkgo
from interlock.languages.go.terms import lower
from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts
from interlock.languages.syntax.repair import repaired
from interlock.languages.testing.outline import Declaration, Dialect, Expand, Scope
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import Term, block, call, name, sequence, text

_FAILS = "Error Errorf Fatal Fatalf Fail FailNow"
_PLATFORMS = "windows|darwin|js|wasm|plan9|freebsd|openbsd|netbsd|solaris|aix|android|ios|386|arm|s390x"


def declarations(scope: Scope) -> Iterator[Declaration]:
    for node in _top_level(repaired(scope.file).root):
        kind, title = node.kind(), field_text(node, "name")
        if kind == "comment" and re.match(r"//\s*(go:|\+)build ", node.text()) and not scope.marks:
            scope.marks.append(node)
        elif kind in ("var_declaration", "const_declaration"):
            for spec in (spec for group in (node, *parts(node)) for spec in parts(group) if spec.field("value")):
                for word, value in zip(spec.field_children("name"), parts(spec.field("value")), strict=False):
                    scope.define(word.text(), value)
                    yield from ginkgo.declarations(value, scope) if word.text() == "_" else ()
        elif _is_test(title, node):
            receiver = field_text(node, "receiver").strip("()").rpartition(" ")[2].lstrip("*")
            yield Declaration(scope, f"{receiver}.{title}" if receiver else title, line_of(node), node)
        elif kind in ("function_declaration", "method_declaration"):
            scope.define(title, node)


def _top_level(node: Node) -> Iterator[Node]:
    for child in node.named_children():
        yield from _top_level(child) if child.kind() == "ERROR" else [child]


def _is_test(title: str, node: Node) -> bool:
    if title.startswith("Example"):
        return _output_of(node) is not None
    return title != "TestMain" and title.startswith(("Test", "Fuzz")) and not title[4:5].islower()


def _output_of(example: Node) -> Term | None:
    comments = find_kinds(example, ["comment"])
    lines = [comment.text().strip("/* \t\n") for comment in comments]
    start = next((index for index, line in enumerate(lines) if re.match("(?i)(unordered )?output:", line)), None)
    if start is None:
        return None
    output = text("\n".join(lines[start:]).partition(":")[2].strip())
    output.line, output.source = line_of(comments[start]), " ".join(lines[start:])
    return output


def program(test: Declaration, expand: Expand) -> Term:
    if test.node.kind() == "call_expression":
        return block(*map(_constraint, test.scope.lineage[0].marks), ginkgo.program(test))
    body = lower(test.node).parts[1]
    if test.title.startswith("Example") and (output := _output_of(test.node)):
        printed = sequence(each for each in body.walk() if each.title.startswith("Print") and each.kind == "call")
        printed = call("printed", *(argument for each in printed.parts for argument in each.arguments))
        body = block(body, call("assertEqual", output, printed, at=output))
    return block(*map(_constraint, test.scope.marks), body)


def _constraint(comment: Node) -> Term:
    """A build tag skips the file's tests wherever it is not set."""
    tags = comment.text().partition("build ")[2].strip()
    skip = Term("skip", "", [Term("constant", "true") if tags == "ignore" else name(tags)])
    skip.line, skip.source = line_of(comment), comment.text()
    return skip


def is_collected(path: str) -> bool:
    is_ignored = any(each.startswith(("_", ".")) or each == "testdata" for each in path.split("/"))
    return path.endswith("_test.go") and not is_ignored and not re.search(f"_({_PLATFORMS})_test", path)


DIALECT = Dialect(
    lower,
    declarations,
    program,
    is_collected,
    fields=("field_declaration", "var_spec", "const_spec", "method_elem"),
    fails=frozenset(f"{owner}.{method}" for owner in ("testing.T", "T") for method in _FAILS.split())
    | words("Fail FailNow Failf"),
    skips=words("Skip Skipf SkipNow"),
    openers=words("Expect"),
    namespaces=words("assert require Assert Require testify.Suite is"),
    expected_first=True,
    is_typed=True,
    subtests=words("testing.T.Run testify.Suite.Run"),
    shares_folder=True,
)
