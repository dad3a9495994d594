"""What Rust's tests need beyond data: macros, patterns, rstest's fixtures, and tests that stand beside the source."""

import posixpath
import re
from collections.abc import Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parse, parts, tokens
from interlock.languages.repair import repaired
from interlock.languages.selectors import select
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_test_path
from interlock.languages.testing.lowering import Lowering, choice, placed, result
from interlock.languages.testing.outline import Declaration, Expand, Extension, Scope, assemble, read_outline, value_of
from interlock.model.terms import (
    NOTHING,
    TRUE,
    Term,
    block,
    call,
    cases,
    fixture,
    function,
    member,
    name,
    pair,
    patterns_of,
    sequence,
    skip,
    text,
)

_TEST_ATTRIBUTE = r"#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)\b"
_ONLY_IN_TESTS = r"#\[cfg\((all\(.*)?\btest\b"
_PLAIN_PATTERNS = {"Ok _": "is_ok", "Err _": "is_err", "Some _": "is_some", "None": "is_none"}


def _arguments_of(tree: Node | None) -> list[Term]:
    """Return a macro's arguments. The grammar leaves them as tokens, so they are parsed again, on their own lines."""
    if tree is None:
        return []
    root = _reparse(f"const _: () = f({tree.text()[1:-1]}\n);", tree)
    found = None if root.find(kind="ERROR") else root.find(kind="arguments")
    return list(map(lower, parts(found))) if found else [_argument(tree, group) for group in _groups(tree)]


def _groups(tree: Node) -> list[list[Node]]:
    """Return the tokens between each two commas."""
    groups: list[list[Node]] = [[]]
    for token in tree.children()[1:-1]:
        if token.text() == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return [group for group in groups if group]


def _argument(tree: Node, group: list[Node]) -> Term:
    """Return one of several arguments that are not all expressions: parsed alone, or else as its words."""
    origin = tree.range().start.index
    written = tree.text()[group[0].range().start.index - origin : group[-1].range().end.index - origin]
    root = _reparse(f"const _: () = {written};", group[0])
    if not root.find(kind="ERROR") and (value := parts(root)[0].field("value")):
        return lower(value)
    return placed(Term("other", "tokens", map(_word, (token for node in group for token in tokens(node)))), group[0])


def _word(token: str) -> Term:
    return text(token.strip('"')) if token[:1] in '"0123456789' else name(token)


def _reparse(code: str, origin: Node) -> Node:
    """Parse code as if it stood on the line of a node."""
    return parse("\n" * (line_of(origin) - 1) + code, "rust")


def _macro(node: Node) -> Term:
    title, tree = lower(node.field("macro")).title, next(iter(select(node, "$:token_tree")), None)
    groups = _groups(tree) if tree and title in ("matches", "assert_matches") else []
    if tree and groups[1:]:
        matched = _matches(_argument(tree, groups[0]), *groups[1])
        return matched if title == "matches" else call("assert", matched)
    return sequence(_arguments_of(tree)) if title == "vec" else call(title, *_arguments_of(tree))


def _macro_rule(node: Node) -> Term:
    """Return a rule of `macro_rules!` as a function. One that declares a test is that test's body."""
    parameters = re.findall(r"\$(\w+)\s*:", field_text(node, "left"))
    right = node.field("right") or node
    root = _reparse(f"fn f() {{{right.text()[1:-1].replace('$', '')}}}", right)
    functions = root.find_all(kind="function_item")
    chosen = functions[-1:] if "#[test]" in right.text() else functions[:1]
    return function(map(name, parameters), result(value_of(lower(chosen[0])).parts[1]) if chosen else NOTHING)


def _let(node: Node) -> Term:
    pattern, value = lower(node.field("pattern") or node.field("name")), lower(node.field("value"))
    binding = placed(Term("bind", "typed" if node.field("type") else "", [pattern, value]), node)
    if otherwise := node.field("alternative"):
        return block(
            placed(Term("if", "", [_matches(value, node.field("pattern")), NOTHING, lower(otherwise)]), node), binding
        )
    return binding


def _matches(value: Term, *pattern: Node | None) -> Term:
    """Return the test of a value against a pattern's words. The names that it binds match anything."""
    said = [token for node in pattern if node for token in tokens(node) if token[:1].isalnum() or token[:1] in '_"']
    said = ["_" if token[:1].islower() and token not in ("true", "false") else token for token in said]
    if method := _PLAIN_PATTERNS.get(" ".join(said)):
        return call(member(value, method), at=value)
    return Term("operator", "matches", [value, call("Pattern", *map(_word, said))], value)


def _if(node: Node) -> Term:
    condition = node.field("condition") or node
    then, otherwise = lower(node.field("consequence")), lower(node.field("alternative"))
    if condition.kind() != "let_condition":
        return Term("if", "", [lower(condition), then, otherwise])
    pattern, value = lower(condition.field("pattern")), lower(condition.field("value"))
    return Term(
        "if",
        "",
        [_matches(value, condition.field("pattern")), block(Term("bind", "", [pattern, value]), then), otherwise],
    )


def _match(node: Node) -> Term:
    value = lower(node.field("value"))
    arms: list[tuple[Term | None, Term]] = []
    for arm in parts(node.field("body")):
        pattern = lower(next(iter(select(arm, "$pattern/0")), None))
        body = block(Term("bind", "", [pattern, value]), lower(arm.field("value")))
        is_default = pattern is NOTHING or (pattern.kind == "name" and pattern.name[:1].islower())
        arms.append((None if is_default else placed(_matches(value, arm.field("pattern")), arm), body))
    return choice(NOTHING, arms)


def _attribute(node: Node) -> Term:
    """Return `#[a(b)]` as the call `a(b)`."""
    attribute = select(node, "$0|self")[0]
    title = re.match(r"[\w:]*", attribute.text())
    path = title[0].split("::") if title else [""]
    given = _arguments_of(attribute.field("arguments")) or [lower(each) for each in attribute.field_children("value")]
    arguments = [pair(each.parts[0].name, each.parts[1]) if each.kind == "bind" else each for each in given]
    return placed(call("case" if path[0] == "case" else path[-1], *arguments), node)


def _implementation(node: Node) -> Term:
    return Term("other", "class", (value_of(lower(each)) for each in find_kinds(node, ["function_item"])))


_LOWERING = Lowering(
    language_named("rust"),
    {
        **dict.fromkeys(("let_declaration", "const_item", "static_item"), _let),
        **dict.fromkeys(("attribute_item", "inner_attribute_item"), _attribute),
        "impl_item": _implementation,
        "macro_rule": _macro_rule,
        "macro_invocation": _macro,
        "if_expression": _if,
        "match_expression": _match,
    },
)
lower = _LOWERING.lower


class RustExtension(Extension):
    lowering = _LOWERING

    def declare(self, node: Node, scope: Scope) -> Iterator[Declaration]:
        """Read an item if it is test code. Tests stand beside the source, whose functions are not helpers."""
        kind, title, attributes = node.kind(), field_text(node, "name"), _attributes(node)
        around = [mark for each in scope.lineage for mark in each.marks if mark.kind() == "attribute_item"]
        if not is_test_path(scope.file.path) and not _has([*around, *attributes], _ONLY_IN_TESTS):
            return
        if kind == "impl_item":
            inner = Scope(scope.file, field_text(node, "type"), scope)
            inner.marks = attributes
            yield from read_outline(node.field("body") or node, inner)
        elif kind == "macro_invocation":
            yield from _generated(node, attributes, scope)
        elif kind != "macro_definition":
            scope.define(title, node)
        elif "$(" not in node.text():
            for rule in find_kinds(node, ["macro_rule"]):
                scope.define(title, rule)

    def program(self, test: Declaration, expand: Expand) -> Term:
        if test.node.kind() == "function_item":
            return assemble(test, _with_fixtures(test), expand)
        return assemble(test, _macro_body(lower(test.node), expand), expand)

    def not_source(self, root: Node) -> Iterator[Node]:
        """Yield the inline tests."""
        for body in (root, *find_kinds(root, ["declaration_list"])):
            for node, attributes in _items(body):
                if _has(attributes, _ONLY_IN_TESTS) or _has(attributes, _TEST_ATTRIBUTE):
                    yield from (*attributes, node)

    def includes(self, file: SourceFile) -> Iterator[str]:
        """Yield the paths that a file's `mod` lines may name."""
        directory, base = posixpath.split(file.path)
        is_root = base in ("lib.rs", "main.rs", "mod.rs") or posixpath.basename(directory) == "tests"
        directory = directory if is_root else file.path.removesuffix(".rs")
        for node, attributes in _items(repaired(file).root):
            if node.kind() == "mod_item" and not node.field("body"):
                effects = (_LOWERING.effect_of(mark, mark) for mark in map(lower, attributes))
                if skip(TRUE, None) not in effects:
                    stem = posixpath.join(directory, field_text(node, "name"))
                    yield from (f"{stem}.rs", f"{stem}/mod.rs")


EXTENSION = RustExtension()


def _attributes(node: Node) -> list[Node]:
    return select(node, "$<:attribute_item|^:expression_statement/<:attribute_item")


def _items(body: Node | None) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each item with the attributes above it."""
    attributes: list[Node] = []
    for node in parts(body):
        if node.kind() == "attribute_item":
            attributes.append(node)
        else:
            yield select(node, "$self:expression_statement/0|self")[0], attributes
            attributes = []


def _has(attributes: list[Node], pattern: str) -> bool:
    return any(re.match(pattern, attribute.text()) for attribute in attributes)


def _generated(node: Node, attributes: list[Node], scope: Scope) -> Iterator[Declaration]:
    """Yield the tests of `proptest! { #[test] fn … }`, and a project's own `some_test!(name, …)`."""
    tree, macro = select(node, "$:token_tree|self")[0], field_text(node, "macro")
    if "#[test]" in tree.text():
        yield from read_outline(_reparse(_with_strategies_bound(tree.text()[1:-1]), tree), scope)
    elif title := re.match(r".\s*(\w+)\s*[,:]", tree.text()):
        definition = re.search(rf"(?s)macro_rules! {macro}\b.{{0,600}}#\[test\]", scope.file.text)
        if definition or "test" in macro:
            yield Declaration(scope, title[1], line_of(node), node, tuple(attributes), own_marks=tuple(attributes))


def _with_strategies_bound(code: str) -> str:
    """Return proptest's `fn f(n in 0..9) {` as `fn f() { let n = drawn(0..9);`, on as many lines."""

    def bound(function: re.Match[str]) -> str:
        _, *pieces = re.split(r"(?:^|,)\s*(?:ref |mut )?(\w+) in ", function[2].strip(", \n"))
        values = (" ".join(each.split()) for each in pieces[1::2])
        bindings = "".join(f"let {word} = drawn({value});" for word, value in zip(pieces[::2], values, strict=True))
        return f"{function[1]}() {{ {bindings}" + "\n" * function[0].count("\n")

    return re.sub(r"(?s)(\bfn \w+)\((\s*(?:ref |mut )?\w+ in .*?)\)\s*\{", bound, code)


def _with_fixtures(test: Declaration) -> Term:
    """Return a test's function with only the parameters that its cases fill. The others are fixtures or `#[values]`."""
    declared = value_of(lower(test.node))
    kinds = [
        (lower(each.field("pattern")), lower(above[0]) if above else NOTHING)
        for each, above in _items(test.node.field("parameters"))
    ]
    has_rows = any(lower(mark).title in ("case", "test_case") for mark in test.own_marks)
    columns = [pattern for pattern, mark in kinds if mark.title == "case"] or (
        patterns_of(declared) if has_rows else []
    )
    fixtures = [fixture(pattern) for pattern, mark in kinds if mark is NOTHING and pattern not in columns]
    body = block(*fixtures, declared.parts[1])
    for pattern, mark in kinds:
        body = cases(pattern, sequence(mark.arguments), body) if mark.title == "values" else body
    return function(columns, body)


def _macro_body(invocation: Term, expand: Expand) -> Term:
    """Return the closure that a macro is given, what it expands to, or else one assertion on all of its arguments."""
    if closure := next((each for each in invocation.arguments if each.kind == "function"), None):
        return closure.parts[1]
    unnamed = invocation.with_parts([invocation.parts[0], name("_"), *invocation.parts[2:]])
    return unnamed if expand(invocation.parts[0]).kind == "function" else call("assert", unnamed, at=invocation)
