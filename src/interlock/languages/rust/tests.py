"""Tests in Rust: `#[test]` and its async kin, rstest, test-case, and macros that declare tests."""

import posixpath
import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts
from interlock.languages.rust.terms import arguments_of, lower, reparse
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax.repair import repaired
from interlock.languages.test_paths import is_test_path
from interlock.languages.testing.lowering import first_part, part_of_kind, placed
from interlock.languages.testing.outline import Declaration, Dialect, Expand, Scope
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import (
    NOTHING,
    TRUE,
    Term,
    block,
    call,
    cases,
    fixture,
    name,
    pair,
    patterns_of,
    sequence,
    skip,
    text,
)

_TEST_ATTRIBUTE = r"#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)\b"
_ONLY_IN_TESTS = r"#\[cfg\((all\(.*)?\btest\b"


def declarations(scope: Scope) -> Iterator[Declaration]:
    return _read(repaired(scope.file).root, scope, is_test_code=is_test_path(scope.file.path))


def _items(body: Node | None) -> Iterator[tuple[Node, list[Node]]]:
    """Each item with the attributes above it."""
    attributes: list[Node] = []
    for node in parts(body):
        if node.kind() == "attribute_item":
            attributes.append(node)
        else:
            yield (first_part(node) or node) if node.kind() == "expression_statement" else node, attributes
            attributes = []


def _read(body: Node | None, scope: Scope, *, is_test_code: bool) -> Iterator[Declaration]:
    for node, attributes in _items(body):
        kind, title = node.kind(), field_text(node, "name")
        is_for_tests = is_test_code or _has(attributes, _ONLY_IN_TESTS)
        if kind == "function_item" and _has(attributes, _TEST_ATTRIBUTE):
            yield Declaration(scope, title, line_of(node), node, tuple(attributes))
        elif kind in ("mod_item", "ERROR") or (kind == "impl_item" and is_for_tests):
            inner = Scope(scope.file, title or field_text(node, "type"), scope)
            inner.marks = attributes
            yield from _read(node if kind == "ERROR" else node.field("body"), inner, is_test_code=is_for_tests)
        elif kind == "inner_attribute_item":
            scope.marks.append(node)
        elif is_for_tests and kind in ("function_item", "const_item", "static_item"):
            scope.define(title, node)
        elif is_for_tests and kind == "macro_definition" and "$(" not in node.text():
            for rule in find_kinds(node, ["macro_rule"]):
                scope.define(title, rule)
        elif is_for_tests and kind == "macro_invocation":
            yield from _generated(node, attributes, scope)


def _has(attributes: list[Node], pattern: str) -> bool:
    return any(re.match(pattern, attribute.text()) for attribute in attributes)


def _generated(node: Node, attributes: list[Node], scope: Scope) -> Iterator[Declaration]:
    """`proptest! { #[test] fn … }`, and a project's own `some_test!(name, …)`."""
    tree, macro = part_of_kind(node, "token_tree") or node, field_text(node, "macro")
    if "#[test]" in tree.text():
        yield from _read(reparse(_with_strategies_bound(tree.text()[1:-1]), tree), scope, is_test_code=True)
    elif title := re.match(r".\s*(\w+)\s*[,:]", tree.text()):
        definition = re.search(rf"(?s)macro_rules! {macro}\b.{{0,600}}#\[test\]", scope.file.text)
        if definition or "test" in macro:
            yield Declaration(scope, title[1], line_of(node), node, tuple(attributes))


def _with_strategies_bound(code: str) -> str:
    """proptest's `fn f(n in 0..9) {` as `fn f() { let (n) = (0..9);`, on as many lines: a strategy is the input."""

    def bound(function: re.Match[str]) -> str:
        _, *pieces = re.split(r"(?:^|,)\s*(?:ref |mut )?(\w+) in ", function[2].strip(", \n"))
        values = (" ".join(each.split()) for each in pieces[1::2])
        bindings = "".join(f"let {word} = drawn({value});" for word, value in zip(pieces[::2], values, strict=True))
        return f"{function[1]}() {{ {bindings}" + "\n" * function[0].count("\n")

    return re.sub(r"(?s)(\bfn \w+)\((\s*(?:ref |mut )?\w+ in .*?)\)\s*\{", bound, code)


def program(test: Declaration, expand: Expand) -> Term:
    marks, is_function = list(map(_attribute, test.all_marks)), test.node.kind() == "function_item"
    body = _function_body(test.node, marks) if is_function else _macro_body(lower(test.node), expand)
    for mark in marks:
        if mark.title == "should_panic":
            message = [pair("match", each) for each in (mark.get("expected"), *mark.arguments) if each]
            body = Term("with", "", [call("raises", *message, at=mark), NOTHING, body])
    return block(*map(_skip, marks), body)


def _attribute(node: Node) -> Term:
    """`#[a(b)]` as the call `a(b)`."""
    attribute = first_part(node) or node
    title = re.match(r"[\w:]*", attribute.text())
    path = title[0].split("::") if title else [""]
    given = arguments_of(attribute.field("arguments")) or [lower(each) for each in attribute.field_children("value")]
    arguments = [pair(each.parts[0].name, each.parts[1]) if each.kind == "bind" else each for each in given]
    return placed(call("case" if path[0] == "case" else path[-1], *arguments), node)


def _skip(mark: Term) -> Term:
    if mark.title == "ignore":
        return skip(TRUE, mark)
    is_gated = mark.title == "cfg" and mark.parts[1:] != (name("test"),)
    if is_gated or (mark.title == "cfg_attr" and re.search(r"\bignore\b", mark.source)):
        is_never = re.search(r"cfg\((any\(\)|false|FALSE|not\(test\))\)", mark.source)
        return skip(TRUE if is_never else Term("other", "cfg", [text(mark.source)]), mark)
    return NOTHING


def _function_body(node: Node, marks: list[Term]) -> Term:
    declared = lower(node).parts[1]
    parameters = [(each, list(map(_attribute, above))) for each, above in _items(node.field("parameters"))]
    kinds = [(lower(each.field("pattern")), above[0] if above else NOTHING) for each, above in parameters]
    fixtures = [pattern for pattern, mark in kinds if mark is NOTHING]
    rows = [Term("list", "", mark.arguments, mark) for mark in marks if mark.title in ("case", "test_case")]
    columns = [pattern for pattern, mark in kinds if mark.title == "case"] or (patterns_of(declared) if rows else [])
    body = block(*(fixture(each) for each in fixtures if each not in columns), declared.parts[1])
    for pattern, mark in kinds:
        body = cases(pattern, sequence(mark.arguments), body) if mark.title == "values" else body
    return cases(sequence(columns), sequence(rows), body) if rows else body


def _macro_body(invocation: Term, expand: Expand) -> Term:
    """The closure that it is given, what it expands to, or else one assertion on all of its arguments."""
    if closure := next((each for each in invocation.arguments if each.kind == "function"), None):
        return closure.parts[1]
    unnamed = invocation.with_parts([invocation.parts[0], name("_"), *invocation.parts[2:]])
    return unnamed if expand(invocation.parts[0]).kind == "function" else call("assert", unnamed, at=invocation)


def _inline_tests(root: Node) -> Iterator[Node]:
    for body in (root, *find_kinds(root, ["declaration_list"])):
        for node, attributes in _items(body):
            if _has(attributes, _ONLY_IN_TESTS) or _has(attributes, _TEST_ATTRIBUTE):
                yield from (*attributes, node)


def _modules(source_file: SourceFile) -> Iterator[str]:
    folder, file = posixpath.split(source_file.path)
    is_root = file in ("lib.rs", "main.rs", "mod.rs") or posixpath.basename(folder) == "tests"
    folder = folder if is_root else source_file.path.removesuffix(".rs")
    for node, attributes in _items(repaired(source_file).root):
        is_declared = node.kind() == "mod_item" and not node.field("body")
        if is_declared and not any(_skip(_attribute(each)).parts == (TRUE,) for each in attributes):
            stem = posixpath.join(folder, field_text(node, "name"))
            yield from (f"{stem}.rs", f"{stem}/mod.rs")


DIALECT = Dialect(
    lower,
    declarations,
    program,
    is_collected=lambda path: True,
    fields=("field_declaration", "enum_variant", "const_item", "static_item"),
    not_source=_inline_tests,
    includes=_modules,
    fails=words("panic unreachable"),
    chain_openers=words("assert"),
    catchers=words("catch_unwind"),
    is_typed=True,
)
