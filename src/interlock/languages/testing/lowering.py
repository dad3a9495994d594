"""Turns syntax nodes into terms, by the `terms`, `rewrites`, `matchers` and `marks` of a language's data file."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, cast, get_args

from interlock.languages.catalogue import Language
from interlock.languages.nodes import Node, field_text, line_of, parts
from interlock.languages.selectors import Entry, is_value, meets, select, select_one, unquoted
from interlock.languages.testing.notation import CONSTANTS, Bindings, Template, allows_title, match, parse_template
from interlock.model.terms import (
    NOTHING,
    NULL,
    STATEMENTS,
    Kind,
    Term,
    block,
    call,
    function,
    name,
    number,
    pair,
    patterns_of,
    sequence,
    text,
)

_KINDS = frozenset(get_args(Kind))
_SIGNS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "is": "==", "is not": "!="}
_COMPARISONS = ("==", "!=", "===", "!==", "<", "<=", ">", ">=")
_NOT_SIGNS = frozenset("()[]{},;:.\"'`")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}


class Origin(NamedTuple):
    """What a template is filled in from: a node for its selectors, and terms for its variables."""

    node: Node | None
    bound: Bindings
    line: int
    source: str


class Lowering:
    """One language's way from nodes to terms. `custom` holds the node kinds that its Python extension lowers."""

    def __init__(self, language: Language, custom: Mapping[str, Callable[[Node], Term]] | None = None) -> None:
        self._custom = custom or {}
        self._shapes = {kind: shape for kinds, shape in language.section("terms").items() for kind in kinds.split()}
        self._own = language.section("self")
        self._marks: Mapping[str, str] = language.section("marks")
        self._matchers: Mapping[str, str] = language.section("matchers")
        self._rewrites = [(parse_template(key), value) for key, value in language.section("rewrites").items()]
        self._rewritten = {_kind_of(pattern) for pattern, _ in self._rewrites}
        self._rewrites_for = cache(self._find_rewrites)
        self._known_as = cache(self._find_known_name)

    def lower(self, node: Node | None) -> Term:
        """Return a node as a term. One of an unknown kind keeps its children and signs, so that it still compares."""
        if node is None:
            return NOTHING
        kind = str(node.kind())
        if kind in self._custom:
            term = self._custom[kind](node)
        elif shape := self._shape_of(node, kind):
            template = parse_template(shape)
            if template.tag == "variable":
                return self.lower(select_one(node, template.word))
            term = self._build(template, Origin(node, {}, line_of(node), node.text()))
        elif children := parts(node):
            term = Term("other", kind + _signs_in(node), map(self.lower, children))
        else:
            term = NULL if kind == "nil" else name(node.text())
        term = term if term.line or term is NOTHING else placed(term, node)
        return self.rewritten(term)

    def rewritten(self, term: Term) -> Term:
        """Return a term as `rewrites` and `matchers` have it."""
        term = self._rewrite(term) if term.kind in self._rewritten else term
        return self._renamed(term) if self._matchers and term.kind == "call" else term

    def fill(self, template: str, node: Node, bound: Bindings | None = None, at: Node | None = None) -> Term:
        """Return a template, filled in from a node. What it builds is said to stand at `at`, or else at the node."""
        place = at or node
        return self._build(parse_template(template), Origin(node, bound or {}, line_of(place), place.text()))

    def effect_of(self, link: Term, mark: Term, bound: Bindings | None = None) -> Term:
        """Return what `marks` says of one link of a mark, such as the `skipIf(x)` of `test.skipIf(x).each(y)`."""
        if link.kind == "skip":
            return link
        for key, template in self._marks.items():
            found: Bindings = {**(bound or {}), "MARK": [mark]}
            if _matches_mark(key, link, found):
                return self._build(parse_template(template), Origin(None, found, mark.line, mark.source))
        return NOTHING

    def member(self, owner: Term, word: str) -> Term:
        """Return `owner.word`. `self.cart` is `cart`, so that a method reads as the function that it could be."""
        is_own = owner is NOTHING or (owner.kind == "name" and owner.name in self._own)
        return name(word) if is_own else Term("member", word, [owner])

    def _shape_of(self, node: Node, kind: str) -> str:
        shape: str | Sequence[str | Entry] = self._shapes.get(kind, "")
        if isinstance(shape, str):
            return shape
        for choice in shape:
            if isinstance(choice, str):
                return choice
            if meets(node, choice):
                return str(choice["term"])
        return ""

    def _rewrite(self, term: Term, start: int = 0) -> Term:
        """Try each rewrite from this one on, once and in order."""
        for index in self._rewrites_for(term.title):
            pattern, replacement = self._rewrites[index]
            bound: Bindings = {}
            if index >= start and match(pattern, term, bound):
                built = self._build(parse_template(replacement), Origin(None, bound, term.line, term.source))
                return self._rewrite(built, index + 1)
        return term

    def _find_rewrites(self, title: str) -> list[int]:
        """Return the indexes of the rewrites that a term of this title may match."""
        return [index for index, (pattern, _) in enumerate(self._rewrites) if allows_title(pattern, title)]

    def _renamed(self, invocation: Term) -> Term:
        callee = invocation.parts[0]
        if callee.kind not in ("name", "member") or (known := self._known_as(callee.name)) is None:
            return invocation
        return invocation.with_parts([Term(callee.kind, known, callee.parts, callee), *invocation.parts[1:]])

    def _find_known_name(self, word: str) -> str | None:
        for pattern, known in self._matchers.items():
            if found := re.fullmatch(pattern, word):
                return found.expand(known)
        return None

    def _build(self, template: Template, origin: Origin) -> Term:
        tag, word, inner = template
        if tag == "variable":
            if origin.node is None or word in origin.bound:
                return next(iter(origin.bound[word]), NOTHING)
            return self.lower(select_one(origin.node, word))
        if tag == "member":
            term = self.member(self._build(inner[0], origin), self._word(inner[1], origin))
        elif tag == "form" and word in WORD_FORMS:
            term = Term(cast(Kind, word), self._word(template, origin))
        elif tag == "form" and word in NODE_FORMS and origin.node is not None:
            node = select_one(origin.node, inner[0].word) if inner else origin.node
            term = NODE_FORMS[word](node, self.lower) if node else NOTHING
        else:
            values: list[Term] = []
            for part in inner:
                if part.tag != "variables":
                    values.append(self._build(part, origin))
                elif origin.node is None or part.word in origin.bound:
                    values += origin.bound[part.word]
                else:
                    values += [self.lower(each) for each in select(origin.node, part.word)]
            term = _compound(tag, word, values, origin)
        if not term.line and term is not NOTHING:
            term = term.with_parts(()) if term.kind == "constant" else term  # constants are shared
            term.line, term.source = origin.line, origin.source
        return term

    def _word(self, template: Template, origin: Origin) -> str:
        """Return the word that a template stands for: itself, a node's text, a term's name, or a part of one."""
        tag, word, inner = template
        if tag == "form":
            whole = self._word(inner[0] if inner else Template("variable", "self"), origin)
            found = re.search(inner[1].word, whole, re.DOTALL) if inner[1:] else None
            return found[found.lastindex or 0] if found else whole
        if tag != "variable":
            return word
        if origin.node is not None and word not in origin.bound:
            node = select_one(origin.node, word)
            return unquoted(node.text()) if node else ""
        term = next(iter(origin.bound[word]), NOTHING)
        term = term.parts[0] if term.kind == "list" and term.parts else term
        return term.title or term.name


def _compound(tag: str, word: str, values: list[Term], origin: Origin) -> Term:
    if tag == "call":
        return Term("call", "", values)
    if tag == "keyword":
        return Term("pair", "", [text(word), *values])
    if tag == "word":
        return CONSTANTS.get(word) or name(word)
    if tag != "form":
        return Term(cast(Kind, tag), word)
    if word == "loop":
        return Term("each", "", [NOTHING, Term("list") if _never_runs(origin.source) else name("loop"), *values])
    if word in TERM_FORMS:
        return TERM_FORMS[word](*values)
    kind, _, title = word.partition(":")
    return Term(cast(Kind, kind), title, values) if kind in _KINDS else Term("other", word, values)


def _signs_in(node: Node) -> str:
    """Return the operators among a node's children, each after a space."""
    tokens = (child.text() for child in node.children() if not child.is_named())
    return "".join(f" {token}" for token in tokens if token.strip() and token not in _NOT_SIGNS and not token.isalpha())


def _kind_of(pattern: Template) -> str:
    """Return the kind of term that a pattern matches."""
    return pattern.word.partition(":")[0] if pattern.tag == "form" else {"word": "name"}.get(pattern.tag, pattern.tag)


def _matches_mark(key: str, link: Term, bound: Bindings) -> bool:
    """Match a link as `title(arguments)`, whatever it is called on. Arguments that the key does not name are free."""
    if key.startswith("~"):
        found = re.search(key[1:].strip(), bound["MARK"][0].source, re.DOTALL)
        bound |= {group: [text(value or "")] for group, value in found.groupdict().items()} if found else {}
        return found is not None
    pattern = parse_template(key)
    if pattern.tag not in ("word", "call"):
        return match(pattern, link, bound)
    wanted = pattern.parts if pattern.tag == "call" else (pattern,)
    if link.kind in ("map", "pair"):
        title, given = "options", link.parts if link.kind == "map" else (link,)
    else:
        title, given = link.title, link.parts[1:] if link.kind == "call" else ()
    if all(each.tag != "variables" for each in wanted):
        keywords = any(each.tag == "keyword" for each in wanted)
        given = tuple(each for each in given if keywords or each.kind != "pair")
        wanted += (Template("variables"),)
    return bool(title) and match(Template("call", "", wanted), call(title, *given), bound)


def placed(term: Term, node: Node) -> Term:
    """Return a term that has the line and the text of a node."""
    copy = term.with_parts(term.parts) if term.kind == "constant" else term  # constants are shared
    copy.line, copy.source = line_of(node), node.text()
    return copy


Lower = Callable[[Node | None], Term]


def _numeral(node: Node, lower: Lower) -> Term:
    digits = node.text().replace("_", "").lower()
    if digits.isdecimal() and len(digits) < 100:
        return number(int(digits))
    is_decimal = not digits.startswith(("0x", "0b", "0o"))
    digits = re.sub(r"[iuf](\d+|size)$|ul$|[lfdnmu]$" if is_decimal else r"[iu](\d+|size)$|ul$|[lnu]$", "", digits)
    try:
        return number(int(digits, 10 if is_decimal else 0) if digits.isdigit() or not is_decimal else float(digits))
    except ValueError:
        return name(digits)


def _string(written: str, *, is_raw: bool) -> Term:
    opening = re.match(r"""([\w@$]*)(#*)(\"\"\"(?!$)|'''(?!$)|["'`])""", written)
    if opening is None:
        return text(written)
    body = written[opening.end() : len(written) - len(opening[2] + opening[3])]
    return text(body if is_raw or "r" in opening[1].lower() or "@" in opening[1] else _unescaped(body))


def _unescaped(body: str) -> str:
    return re.sub(r"(?s)\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)", _character, body) if "\\" in body else body


def _character(escape: re.Match[str]) -> str:
    code = escape[1][1:]
    return chr(int(code, 16)) if code else _ESCAPES.get(escape[1], escape[0])


def signed(sign: str, *operands: Term) -> Term:
    """Return an operator under its common name. Taking or following a reference changes nothing that a test checks."""
    if len(operands) == 1 and sign in ("&", "*", "+"):
        return operands[0]
    if len(operands) == 1 and sign == "-" and operands[0].kind == "number":
        digits = operands[0].name
        return Term("number", digits[1:] if digits.startswith("-") else f"-{digits}")
    is_incomplete = len(operands) == 1 and sign in _COMPARISONS
    return Term("other" if is_incomplete else "operator", _SIGNS.get(sign, sign), operands)


def _operation(node: Node, lower: Lower) -> Term:
    """Return a unary or binary operation. A run of `+` is one, so that a thousand pieces are not a thousand deep."""
    sign, (first, *rest) = _sign_of(node), _operands(node) or [node]
    while sign == "+" and rest and first.kind() == node.kind() and _sign_of(first) == "+":
        first, *rest = *_operands(first), *rest
    return signed(sign, *map(lower, (first, *rest))) if first is not node else name(sign)


def _operands(node: Node) -> list[Node]:
    """Return the children other than the operator, which some grammars give a named node."""
    sign = node.field("operator") or node.field("op") or node.field("operation")
    return [each for each in select(node, "$*") if sign is None or each != sign]


def _sign_of(node: Node) -> str:
    named = field_text(node, "operator") or field_text(node, "op") or field_text(node, "operation")
    return named or next((each.text() for each in node.children() if not is_value(each)), "")


def _update(node: Node, lower: Lower) -> Term:
    """Return `a = b`, or `a += b` as `a = a + b`."""
    left, right, sign = lower(parts(node)[0]), lower(parts(node)[-1]), _sign_of(node)
    return Term("bind", "", [left, right if sign in ("=", ":=") else signed(sign[:-1], left, right)])


def bounds(children: list[Node], lower: Lower) -> Term:
    """Return a slice's start, stop and step, from the nodes between its brackets. One that is left out is null."""
    found = [NULL]
    for child in children:
        if child.is_named():
            found[-1] = lower(child)
        elif child.text() in (":", ".."):
            found.append(NULL)
    return Term("other", "slice", found)


def _never_runs(loop: str) -> bool:
    """Return whether a loop is `while (false)` or `for (i = 0; i < 0; …)`."""
    header = loop.partition("\n")[0]
    counted = re.match(r"for\b[^;{]*?(\w+) *:?= *(\d+) *; *\$?\1 *< *(\d+) *;", header)
    if counted:
        return int(counted[2]) >= int(counted[3])
    return re.match(r"(?:while|for)[ (]+(?:[fF]alse|0)[ )]*(?:[:{]|do\b|$)", header) is not None


def choice(subject: Term, arms: list[tuple[Term | None, Term]]) -> Term:
    """Return a switch as a chain of ifs. An arm with no condition is the default."""
    chain = next((body for condition, body in arms if condition is None), NOTHING)
    for condition, body in reversed(arms):
        if condition is not None:
            test = condition if subject is NOTHING else Term("operator", "==", [subject, condition], condition)
            chain = Term("if", "", [test, body, chain], condition)
    return chain


def _switch(subject: Term, *arms: Term) -> Term:
    pairs = (arm.parts if arm.kind == "pair" else (NOTHING, arm) for arm in arms)
    return choice(subject, [(None if label is NOTHING else label, body) for label, body in pairs])


def result(body: Term) -> Term:
    """Return a body that returns its last expression."""
    if body.kind == "block" and body.parts:
        return block(*body.parts[:-1], result(body.parts[-1]))
    return body if body.kind in STATEMENTS else Term("leave", "return", [body])


def _function(parameters: Term, body: Term, *decorators: Term) -> Term:
    return function((each for each in parameters.parts if each is not NOTHING), body, *decorators)


def _one(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else sequence(terms)


def _joined(*pieces: Term) -> Term:
    if all(piece.kind == "text" for piece in pieces):
        return text("".join(piece.name for piece in pieces))
    return Term("template", "", pieces)


def _iterate(rows: Term, callback: Term) -> Term:
    if callback.kind != "function":
        return call("each", rows, callback)
    return Term("each", "cases", [_one(*patterns_of(callback)), rows, callback.parts[1]])


WORD_FORMS = ("name", "text")
NODE_FORMS: dict[str, Callable[[Node, Lower], Term]] = {
    "number": _numeral,
    "string": lambda node, lower: _string(node.text(), is_raw=False),
    "string:raw": lambda node, lower: _string(node.text(), is_raw=True),
    "content": lambda node, lower: text(_unescaped(node.text())),
    "words": lambda node, lower: text(" ".join(node.text().split())),
    "constant": lambda node, lower: CONSTANTS.get(node.text().lower(), NULL),
    "operation": _operation,
    "update": _update,
    "slice": lambda node, lower: bounds(node.children(), lower),
}
TERM_FORMS: dict[str, Callable[..., Term]] = {
    "nothing": lambda: NOTHING,
    "first": lambda *terms: next((each for each in terms if each is not NOTHING), NOTHING),
    "one": _one,
    "pairs": lambda *terms: Term("map", "", map(pair, terms[::2], terms[1::2])),
    "join": _joined,
    "source": lambda term: text(term.source),
    "function": _function,
    "body": lambda body: body if body.kind == "block" else Term("leave", "return", [body]),
    "result": result,
    "switch": _switch,
    "iterate": _iterate,
}
