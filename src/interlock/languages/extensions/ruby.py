"""What Ruby's tests need beyond data: its four ways to write an expectation, and shared examples."""

import re
from collections.abc import Iterable, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.extensions.ruby_matchers import expectation, last_value, stubs
from interlock.languages.nodes import Node, field_text, line_of, parse
from interlock.languages.selectors import name_from, select, text_of
from interlock.languages.testing.assertions import chain
from interlock.languages.testing.lowering import Lowering
from interlock.languages.testing.outline import Declaration, Extension, Scope, dialect_of, read_outline
from interlock.model.terms import Term, block, call, member, name, number, operator

_RAILS_ASSERTION = (
    r"(?:assert(_no|_not)?|(refute))_(emails|broadcasts|broadcast_on|(?:enqueued|performed)_\w+|queries_\w+|queries"
    r"|error_reported|text|content|css|selector|xpath|link|button|(?:un)?checked_field|field|table|title|current_path)"
)
"""The assertions of Rails and Capybara that name no subject."""
_SHARING = "^(shared_|include_(examples|context)$|it_(should_)?behaves?_like$)"
_MOST_NESTING = 20


class _RubyLowering(Lowering):
    def lower(self, node: Node | None) -> Term:
        term = super().lower(node)
        if node is None or term.kind != "call":
            return term
        is_whole_mocha = ".expects" in term.source and not select(node, "$^:call")
        return (_mocha(term) if is_whole_mocha else None) or _expectation(term) or term


def _expectation(term: Term) -> Term | None:
    """Return a call spelled out, if it is an expectation or a stub of RSpec, Minitest::Spec, Mocha or Rails."""
    callee, word = term.parts[0], term.title
    if callee.kind != "member":
        return _rails(term) if word.startswith(("assert_", "refute_")) else None
    owner = callee.parts[0]
    if word in ("to", "not_to", "to_not") and owner.title in ("expect", "allow") and owner.arguments and term.arguments:
        return _rspec(owner, term)
    if word.startswith(("must_", "wont_")) and owner.kind != "function":
        is_wrapped = owner.title in ("_", "value", "expect") and owner.arguments
        return _minitest_spec(owner.arguments[0] if is_wrapped else owner, term)
    return None


def _mocha(term: Term) -> Term | None:
    """Return `a.expects(:b).with(1)` as `expect(a).to receive(:b).with(1)`."""
    links = chain(term)
    start = next((index for index, link in enumerate(links) if link.name == "expects" and link.is_call), 0)
    if not start:
        return None
    matcher = call("receive", *links[start].term.parts[1:])
    for word, link in links[start + 1 :]:
        matcher = call(member(matcher, word), *link.parts[1:])
    return expectation(links[start - 1].term, matcher, negated=False, at=term)


def _rspec(opener: Term, term: Term) -> Term:
    subject, (matcher, *rest) = opener.arguments[0], term.arguments
    for callback in (each for each in rest if each.kind == "function"):  # `do` binds to `to`, which hands it on
        matcher = matcher.with_parts([*matcher.parts, callback]) if matcher.kind == "call" else call(matcher, callback)
    if opener.title == "allow":
        return block(*stubs(subject, matcher, term)) if "receive" in matcher.source else term
    return expectation(subject, matcher, negated=term.title != "to", at=term)


def _minitest_spec(subject: Term, term: Term) -> Term:
    word, given = term.title[5:], term.parts[1:]
    if word == "be" and given:
        matcher = _question(*given[:2])
    elif word in ("be_close_to", "be_within_delta") and given:
        matcher = call(member(call("be_within", *given[1:2]), "of"), given[0])
    else:
        word = {"raise": "raise_error", "be_kind_of": "be_instance_of", "be_same_as": "eq"}.get(word, word)
        matcher = call(word, *(term.arguments[:1] or given))
    return expectation(subject, matcher, negated=term.title.startswith("wont"), at=term)


def _question(method: Term, *operands: Term) -> Term:
    """Return `:valid?` as the matcher `be_valid`, and `:>, 1` as `be > 1`."""
    if method.name[:1].isalpha() or not operands:
        return call(f"be_{method.name.removesuffix('?')}", *operands)
    return operator(method.name, name("be"), *operands)


def _rails(term: Term) -> Term | None:
    word, arguments = term.title, term.arguments
    negated = re.match("refute|assert_not?_", word) is not None
    if word.endswith(("_predicate", "_operator")) and arguments[1:]:
        operands = arguments[2:3] if word.endswith("_operator") else ()
        return expectation(arguments[0], _question(arguments[1], *operands), negated=negated, at=term)
    callback = term.parts[-1] if term.parts[-1].kind == "function" else None
    given = term.parts[1:-1] if callback else term.parts[1:]
    if callback and re.fullmatch("assert(_no)?_(difference|changes)", word) and given:
        return expectation(callback, _changes(call(word, *given), negated), negated=False, at=_heading(term))
    if found := re.fullmatch(_RAILS_ASSERTION, word):
        matcher = call("have_css" if found[3] == "selector" else f"have_{found[3]}", *given)
        if callback and matcher.title != "have_css":
            return expectation(callback, matcher, negated=negated, at=_heading(term))
        return expectation(name("page"), call(matcher.title, *term.parts[1:]), negated=negated, at=_heading(term))
    return None


def _changes(term: Term, negated: bool) -> Term:
    """Return the arguments of `assert_difference` or `assert_changes` as `change` matchers."""
    first = term.parts[1]
    if first.kind in ("map", "pair"):
        entries = first.parts if first.kind == "map" else term.parts[1:]
        amounts = [each.parts for each in entries if each.kind == "pair"]
    else:
        default = number(0 if negated else 1)
        amount = next((each for each in term.arguments[1:] if each.kind not in ("text", "template")), default)
        amounts = [(each, amount) for each in (first.parts if first.kind == "list" else [first])]
    matchers = []
    for expression, amount in amounts:
        matcher = call("change", _evaluated(expression))
        if negated or term.title.endswith("difference"):
            matcher = call(member(matcher, "by"), amount)
        for key in ("from", "to"):
            matcher = call(member(matcher, key), value) if (value := term.get(key)) else matcher
        matchers.append(matcher)
    return operator("&", *matchers) if matchers else first


def _evaluated(expression: Term) -> Term:
    """Return the code in a string or a lambda that Rails evaluates."""
    if expression.kind != "text":
        return last_value(expression)
    statements = select(parse(expression.name, "ruby"), "$*")
    return _LOWERING.lower(statements[0]) if len(statements) == 1 else expression


def _heading(term: Term) -> Term:
    """Return a place for a call that quotes it without the lines of its block."""
    heading = Term("other", at=term)
    heading.source = re.sub(r"(?s) (?:do|\{)(?: \|[^|]*\|)?\n.*", "", term.source)
    return heading


_LOWERING = _RubyLowering(language_named("ruby"))


class RubyExtension(Extension):
    lowering = _LOWERING

    def declare(self, node: Node, scope: Scope) -> Iterator[Declaration]:
        """Read an `include`, the definition of shared examples, a use of them, or a call of a macro."""
        method = field_text(node, "method") or node.text()
        if method != "include" and not re.match(_SHARING, method):
            yield _use_of(method, node, scope, f"'{method}' $$$arguments/*")
            return
        if method == "include":
            modules = [each.text().rpartition(":")[2] for each in select(node, "$arguments/*")]
            scope.bases += modules
            for title in (each for each in modules if each.endswith(("Test", "Tests"))):
                yield _use_of(title, node, scope)
            return
        title = name_from(node, "$arguments/0")
        if method.startswith("shared_"):
            is_for_others = not dialect_of(scope.file).is_collected(scope.file.path)
            if is_for_others and not any(_is_use(each, title) for each in _calls_in(node)):
                yield from _read(select(node, "$block/body"), Scope(scope.file, title, scope))
            return
        group = _group_named(title, node)
        home = scope if method == "include_context" else Scope(scope.file, title, scope)
        if group and len(scope.lineage) < _MOST_NESTING and group not in node.ancestors():
            for parameter, argument in zip(
                select(group, "$block/parameters/*"), select(node, "$arguments/1.."), strict=False
            ):
                home.define(text_of(parameter, r"$self ~ \w+"), argument)
            yield from _read(select(group, "$block/body"), home)
        elif method != "include_context":
            yield _use_of(title, node, scope)
        yield from _read(select(node, "$block/body"), home)

    def revise(self, tests: list[Declaration], scope: Scope) -> Iterable[Declaration]:
        """Hide each test method that a later one replaces, and give a support file the helpers of its modules."""
        if not tests:
            for inner in list(scope.walk())[1:]:
                for word, nodes in inner.definitions.items() if _is_mixed_in(inner) else ():
                    scope.definitions.setdefault(word, nodes)
        last = {(test.scope, test.title): test for test in tests}
        return [
            test._replace(hidden=test.hidden or "a later method of the same name replaces it")
            if test.node.kind() == "method" and last[test.scope, test.title] is not test
            else test
            for test in tests
        ]


def _use_of(title: str, node: Node, scope: Scope, operands: str = "$$$arguments/*") -> Declaration:
    """Return a use of tests that stand elsewhere as one test. Those tests are read where they are written."""
    function = f"(function [] expect(subject).behave_like({operands}))"
    return Declaration(scope, f"behaves like {title}", line_of(node), node, function=function)


def _read(bodies: list[Node], scope: Scope) -> Iterator[Declaration]:
    for body in bodies:
        yield from read_outline(body, scope)


def _calls_in(node: Node) -> list[Node]:
    """Return the calls in a node's file that define or use shared examples."""
    return node.get_root().root().find_all(kind="call", has={"field": "method", "regex": _SHARING})


def _is_use(node: Node, title: str) -> bool:
    return not field_text(node, "method").startswith("shared_") and name_from(node, "$arguments/0") == title


def _group_named(title: str, use: Node) -> Node | None:
    """Return the nearest definition of shared examples that a use can see in its own file."""
    groups = [each for each in _calls_in(use) if name_from(each, "$arguments/0") == title and not _is_use(each, title)]
    return next((each for outer in use.ancestors() for each in groups if each.parent() == outer), None)


def _is_mixed_in(scope: Scope) -> bool:
    """Return whether tests get a scope's methods: it is a module or a test case, and not a fake."""
    is_module = re.search(rf"\bmodule [\w:]*{re.escape(scope.name)}\b", scope.file.text) is not None
    return is_module or scope.name.endswith(("TestCase", "Test", "Spec"))


EXTENSION = RubyExtension()
