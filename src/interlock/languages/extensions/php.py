"""What PHP's tests need beyond data: Pest's declarations, doc comment tags, and chains in which each link asserts."""

import re
from collections.abc import Iterator, Sequence

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text, line_of, parse
from interlock.languages.selectors import name_from, select, select_one, texts
from interlock.languages.testing.lowering import Lowering, placed, signed
from interlock.languages.testing.normalize import held
from interlock.languages.testing.outline import Declaration, Expand, Extension, Scope, assemble, read_outline
from interlock.languages.testing.vocabulary import meaning_of, pieces_of, words
from interlock.model.terms import NOTHING, TRUE, Term, block, call, member, name, number, sequence, skip, text

_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
_LINKS = (*_CALLS, "member_access_expression", "nullsafe_member_access_expression")
_CLOSURE = "$arguments/*/-1:anonymous_function:arrow_function"
_IT = name("it")
_OWN = ("$this", "test()")
_SETTINGS = (
    r"skip\w*|only\w*|todo|with|throws\w*|fails|group|depends|repeat|covers\w*|issue|pr|ticket|note|assignee|done|wip"
    r"|flaky|after"
)
"""The links of a Pest test that are about the test. In a test with no closure, the others are its body."""
_CHECK = r"(?:assert|expects|doesntExpect)[A-Z]\w*"
_JSON_CHECKS = r"where\w*|has\w*|missing\w*|count|component|url"
"""The links that assert on Laravel's `AssertableJson` and Inertia's `Assert`."""
_NEGATIONS = words("not no dont doesnt missing")
_MOCK_OPENERS = words("expects shouldReceive shouldNotReceive shouldHaveReceived shouldNotHaveReceived")
_COUNTS = {"never": 0, "once": 1, "twice": 2, "atLeastOnce": 1}
_TIMES = ("times", "exactly", "atLeast", "atMost")


def _unchained(node: Node) -> tuple[Node, list[Node]]:
    """Return the start of `a()->b->c()`, and the name of each link after it."""
    links = []
    while node.kind() in _LINKS and (owner := node.field("object")) and (word := node.field("name")):
        links.append(word)
        node = owner
    return node, links[::-1]


def _name(node: Node) -> Term:
    """Return a name, or the name of a link as that link alone, called on `it`. So `rewrites` and `marks` fit links."""
    link = node.parent()
    if link is None or link.kind() not in _LINKS or link.field("name") != node:
        return name(node.text())
    term = member(_IT, node.text())
    if link.kind() in _CALLS:
        term = call(term, *map(lower, select(link, "$arguments/*")))
    term.line, term.source = line_of(node), f"->{node.text()}{field_text(link, 'arguments')}"
    return term


def _chain(node: Node) -> Term:
    start, links = _unchained(node)
    if start.kind() == "function_call_expression" and field_text(start, "function") == "expect":
        return _expectations(lower(select_one(start, "$arguments/0/-1")), links, start.text())
    if start.text() == "$this" and _extends_expect(start) and links[0].text() != "value":
        return _expectations(name("value"), links, start.text())
    if start.kind() == "scoped_call_expression" and field_text(start, "name") in _MOCK_OPENERS:  # of a facade
        return _mocked(lower(start.field("scope")), [lower(start), *map(_name, links)])
    return _followed(NOTHING if start.text() in _OWN else lower(start), links, is_json=_is_assertable_json(start))


def _extends_expect(node: Node) -> bool:
    """Return whether a node is within `expect()->extend(…)`, where `$this` is the expectation."""
    return bool(select(node, "$^^:member_call_expression/name=extend/^/object/function=expect"))


def _followed(owner: Term, links: Sequence[Node], *, is_json: bool = False) -> Term:
    """Return what a chain gives. With no owner it starts from the test case."""
    for index, link in enumerate(links):
        word, whole = link.text(), link.parent() or link
        is_call = whole.kind() in _CALLS
        if is_call and word == "expect" and owner is NOTHING:
            return _expectations(lower(select_one(whole, "$arguments/0/-1")), links[index + 1 :], "")
        if is_call and word in _MOCK_OPENERS:
            return _mocked(owner, list(map(_name, links[index:])))
        is_check = re.fullmatch(_CHECK, word) or (is_json and re.fullmatch(_JSON_CHECKS, word))
        if is_call and is_check and owner is not NOTHING:
            owner = placed(Term("checked", "", [owner, _check(lower(link))]), whole)
        else:
            owner = _applied(owner, link)
            owner = _LOWERING.rewritten(owner) if link != links[-1] else owner
    return owner


def _applied(owner: Term, link: Node) -> Term:
    """Return `owner->link` or `owner->link(…)`, as it is written."""
    whole = link.parent() or link
    term = _LOWERING.member(owner, link.text()) if link.kind() == "name" else Term("item", "", [owner, lower(link)])
    if whole.kind() in _CALLS:
        term = call(term, *map(lower, select(whole, "$arguments/*")))
    return placed(term, whole)


def _is_assertable_json(start: Node) -> bool:
    """Return whether a variable is the parameter of a closure that is declared to take fluent JSON assertions."""
    if start.kind() != "variable_name" or start.text() == "$this":
        return False
    parameters = select(start, "$^^:anonymous_function:arrow_function/parameters/0")
    return any(re.fullmatch(rf"\S*Assert(able\w+)? {re.escape(start.text())}", each.text()) for each in parameters)


def _check(link: Term) -> Term:
    """Return a link as an assertion. One that `rewrites` does not know says that a part of `it` has its arguments."""
    if link.kind != "call" or link.parts[0].parts != (_IT,):
        return link
    pieces = [each for each in pieces_of(link.title) if each not in ("assert", "expect", "expects")]
    is_negative = not _NEGATIONS.isdisjoint(pieces)
    part = member(_IT, "_".join(each for each in pieces if each not in _NEGATIONS))
    arguments = link.parts[1:]
    if not arguments:
        return call("assertFalse" if is_negative else "assertTrue", part, at=link)
    if arguments[-1].kind == "function" and arguments[-1].parts[0].parts:
        return call("assertTrue", call(arguments[-1], call(part, *arguments[:-1])), at=link)
    expected = sequence(arguments) if arguments[1:] or arguments[0].is_scalar else arguments[0]
    return call("assertNotContains" if is_negative else "assertContains", expected, part, at=link)


def _expectations(value: Term, links: Sequence[Node], opening: str) -> Term:
    """Return Pest's `expect($a)->toBe(1)->b->not->toBe(2)->and($c)->…` as one statement for each matcher."""
    statements: list[Term] = []
    subject, written, is_negated, is_each = value, opening, False, False
    for node in links:
        word, link = node.text(), lower(node)
        written += link.source
        is_matcher = link.kind == "call" and re.match(r"(?:to|assert)[A-Z]", word) and not _is_conversion(word)
        if word == "not":
            is_negated = True
        elif word == "and" and link.arguments:
            value = subject = link.arguments[0]
            is_each = False
        elif word == "ignoring" and statements:
            statements = [_unless_ignored(block(*statements), link)]
        elif word == "each" and not link.arguments:
            is_each = True
        elif is_matcher or word in ("each", "sequence", "when", "unless", "match", "scoped"):
            tested = Term("other", "element", [subject]) if is_each else subject
            tested = held(tested) if meaning_of(link.title)[0].startswith("?") else tested  # `expect('App')->toUse…`
            for statement in _matched(tested, _applied(_IT, node) if word.startswith("assert") else link, is_negated):
                statement.line, statement.source = link.line, written
                own = call(word, subject, *link.parts[1:], at=statement)  # from `expect()->extend(…)`
                is_unknown = meaning_of(link.title)[0].startswith("?") and not is_negated
                statements.append(Term("overridden", "", [own, statement], statement) if is_unknown else statement)
            subject, written, is_negated = value, "", False
        else:  # a property or a method of the value, up to the next matcher
            subject = _LOWERING.rewritten(_applied(subject, node))
            value = subject if word == "json" else value
    return statements[0] if len(statements) == 1 else block(*statements or [call("expect", value)])


def _unless_ignored(rule: Term, link: Term) -> Term:
    """Return an architecture rule under one guard for each class or namespace that `->ignoring(…)` exempts."""
    for each in (part for given in link.arguments for part in (given.parts if given.kind == "list" else [given])):
        exempt = name(each.name.rpartition("\\")[2]) if each.name else each  # `'App\A'` is `A::class`
        rule = Term("if", "", [call("is_not_ignored", exempt), rule, NOTHING], link)
    return rule


def _is_conversion(word: str) -> bool:
    return re.fullmatch(r"to(?:Array|Json|Sql|Base|Html|(?!Be|Contain|Equal|Have|Match)\w*String)", word) is not None


def _matched(subject: Term, matcher: Term, is_negated: bool) -> Iterator[Term]:
    opened = call("expect", subject)
    callee, arguments = member(member(opened, "not") if is_negated else opened, matcher.title), matcher.parts[1:]
    if matcher.title == "toContain":  # it takes any number of items
        yield from (call(callee, each) for each in arguments)
    else:
        yield call(callee, *arguments)


def _mocked(mock: Term, links: list[Term]) -> Term:
    """Return an expectation of PHPUnit's or Mockery's as assertions on the calls. With no count it is only a stub."""
    opener, by_name = links[0], {link.title: link for link in links}
    first = next(iter(opener.arguments), NOTHING)
    if "method" in by_name and opener.title == "expects":  # `expects($this->once())->method('send')`
        word, by_name = next(iter(by_name["method"].arguments), NOTHING).name, {**by_name, first.title: first}
    elif first is NOTHING and links[1:]:  # `expects()->send(1)`
        word, by_name = links[1].title, {**by_name, "with": links[1]}
    else:
        word, by_name = first.name, {**by_name, first.title: first}
    method, whole = member(mock, word), links[-1]
    answers = (link for link in links if re.match("will|and[A-Z]", link.title))
    statements = [call("stub", method, *link.parts[1:], at=whole) for link in answers]
    if count := _count(opener.title, by_name, member(method, "call_count")):
        counted = next((by_name[word] for word in (*_COUNTS, *_TIMES) if word in by_name), opener)
        statements.append(Term("call", "", count.parts, counted))
        if given := by_name.get("with") or by_name.get("withArgs"):
            expected = (
                given.arguments[0] if given.title == "withArgs" and given.arguments else sequence(given.parts[1:])
            )
            statements.append(call("assertEquals", expected, member(method, "call_args"), at=given))
    return block(*statements or [call("stub", method, at=whole)])


def _count(opener: str, links: dict[str, Term], calls: Term) -> Term | None:
    """Return the assertion on how often a mock's method is called."""
    counts = [number(count) for word, count in _COUNTS.items() if word in links]
    counts += [each for word in _TIMES for each in links.get(word, NOTHING).arguments]
    if "Not" in opener:
        return call("assertEquals", number(0), calls)
    if "any" in links or "zeroOrMoreTimes" in links or (opener == "shouldReceive" and not counts):
        return None
    is_least = "atLeast" in links or "atLeastOnce" in links or (opener == "shouldHaveReceived" and not counts)
    matcher = (
        "assertGreaterThanOrEqual" if is_least else "assertLessThanOrEqual" if "atMost" in links else "assertEquals"
    )
    return call(matcher, next(iter(counts), number(1)), calls)


def _operation(node: Node) -> Term:
    """Return a binary operation. A run of `.` is one string with holes, the same as `"a $b"`."""
    sign = field_text(node, "operator").lower()
    if sign != ".":
        return signed(sign, lower(node.field("left")), lower(node.field("right")))
    operands, first = [], node
    while first.kind() == "binary_expression" and field_text(first, "operator") == ".":
        operands.append(first.field("right"))
        first = first.field("left") or first.children()[0]
    pieces = [each for term in map(lower, [first, *operands[::-1]]) for each in _pieces(term)]
    is_text = all(piece.kind == "text" for piece in pieces)
    return text("".join(piece.name for piece in pieces)) if is_text else Term("template", "", pieces)


def _pieces(term: Term) -> Sequence[Term]:
    return term.parts if term.kind == "template" else [term]


def _doc_comment(node: Node) -> Term:
    """Return the tags of a doc comment as a chain of the attributes that replaced them."""
    chain = NOTHING
    for tag in re.finditer(r"@(dataProvider|requires|expectedException|testWith)[ \t]+([^\n*]*)", node.text()):
        if node.text().startswith("/**"):
            given = _rows(node.text()[tag.start(2) :]) if tag[1] == "testWith" else [text(tag[2].strip())]
            for each in given:
                chain = call(_LOWERING.member(chain, tag[1][0].upper() + tag[1][1:]), each)
    return placed(chain, node) if chain is not NOTHING else chain


def _rows(written: str) -> list[Term]:
    """Return the rows of `@testWith`, which are JSON arrays that read the same as PHP."""
    rows = re.findall(r"\[.*\]", re.split(r"\n[\s*]*@", written)[0])
    return [lower(select_one(parse(f"<?php {row};", "php"), "$1/0")) for row in rows]


_LOWERING = Lowering(
    language_named("php"),
    {**dict.fromkeys(_LINKS, _chain), "name": _name, "binary_expression": _operation, "comment": _doc_comment},
)
lower = _LOWERING.lower


def _settings(links: Sequence[Node]) -> list[Node]:
    return [link for link in links if re.fullmatch(_SETTINGS, link.text())]


class PhpExtension(Extension):
    lowering = _LOWERING

    def declare(self, node: Node, scope: Scope) -> Iterator[Declaration]:
        """Read a class's traits as its bases, or else one of Pest's statements."""
        if node.kind() == "use_declaration":
            scope.bases += texts(node, r"$:name:qualified_name ~ \w+$")
            return
        start, links = _unchained(node.named_children()[0])
        word, closure = field_text(start, "function").lstrip("\\"), select_one(start, _CLOSURE)
        title, marks = name_from(start, "$arguments/0/-1!anonymous_function!arrow_function"), _settings(links)
        if word in ("beforeEach", "afterEach"):
            (scope.before if word == "beforeEach" else scope.after).extend([closure] if closure else [])
            scope.marks += marks
        elif word == "describe":
            suite = Scope(scope.file, title, scope)
            suite.marks = marks
            yield from read_outline(closure, suite) if closure else ()
        else:
            title = title or " ".join(re.findall(r"\b(?!class\b)\w+", node.text().partition("->ignoring")[0]))
            yield Declaration(scope, title, line_of(node), node, own_marks=tuple(marks))

    def program(self, test: Declaration, expand: Expand) -> Term:
        if test.node.kind() != "expression_statement":
            return super().program(test, expand)
        start, links = _unchained(test.node.named_children()[0])
        if closure := select_one(start, _CLOSURE):
            return assemble(test, lower(closure), expand)
        steps = [link for link in links if link not in test.own_marks]
        body = _LOWERING.rewritten(_followed(NOTHING, steps)) if steps else skip(TRUE, lower(start))  # Pest's to-do
        return assemble(test, body, expand)


EXTENSION = PhpExtension()
