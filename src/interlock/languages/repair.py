"""Parses a file around the syntax that its grammar does not know.

A grammar's error can swallow the definitions after it. So the statements that it rejects are found by bisection, as
little of each as will do is blanked, and the file is parsed again. Every offset stays as it was.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interlock.languages.nodes import Node, broken_nodes, lines_of, parse
from interlock.languages.source_file import SourceFile

Span = tuple[int, int]

_BUDGET = 5_000_000  # characters parsed in trials; after that a rejected stretch is blanked whole
_STATEMENT_START = r"""(?!(?:else|elif|except|catch|finally|where)\b)[\w$"@#]"""
_LEADS_ON = r"[@#]|where\b"  # a decorator, or the bounds before a body
_CONDITIONAL = r"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b.*"
_BRACED_BODY = r"\{[ \t]*\n"
_INDENTED_BODY = r"(?m)^(?P<indent>[ \t]*)\S.*:[ \t]*(?P<body>(?:\n(?P=indent)[ \t].*|\n[ \t]*$)+)"


class Repaired(NamedTuple):
    root: Node
    unread: frozenset[int] = frozenset()
    """The numbers of the lines of which some part is not in the tree."""


def repaired(file: SourceFile) -> Repaired:
    return file.derive(_repair)


def _repair(file: SourceFile) -> Repaired:
    if not file.broken_lines or not file.is_lexed or file.lexed.error:
        return Repaired(file.root, frozenset(file.broken_lines))
    plain = SourceFile(file.path, _without_inner_directives(file).encode()) if file.syntax.get("preprocessor") else file
    plain = file if plain.lexed.error else plain
    repair = _Repair(plain)
    repair.mend("", repair.statements(0, len(file.text)), "\n")
    root = parse(repair.text, file.grammar)
    lines = zip(file.lines, repair.text.split("\n"), strict=True)
    altered = {number for number, (before, after) in enumerate(lines, 1) if before != after}
    return Repaired(root, frozenset(altered | lines_of(broken_nodes(root))))


def _without_inner_directives(file: SourceFile) -> str:
    """Return a text without each `#if` that stands among attributes or inside a statement, where a grammar has none.

    Where the branches hold attributes or items they all stay. Otherwise only the first does.
    """
    text, code = file.text, file.lexed.code
    opened: list[list[re.Match[str]]] = []
    for directive in re.finditer(_CONDITIONAL, file.text):
        if directive[1] == "if" or not opened:
            opened.append([])
        opened[-1].append(directive)
        if directive[1] == "endif" and (group := opened.pop())[1:]:
            before, first = code[: group[0].start()].rstrip()[-1:], code[group[0].end() : group[1].start()].strip()[-1:]
            if before not in ";{}" or first not in ";}":
                others = [] if first in ",]" else [(group[1].start(), directive.end())]
                text = _filled(text, [*(each.span() for each in group), *others])
    return text


class _Repair:
    def __init__(self, file: SourceFile) -> None:
        self.text = file.text
        self._grammar = file.grammar
        self._is_indented = file.syntax.get("indented", False)
        self._code, self._pairs, _, _ = file.lexed
        self._errors = [(node.range().start.index, node.range().end.index) for node in file.broken_nodes]
        self._budget = _BUDGET
        if self._is_indented:
            self._code = _with_lines_joined(self._code, self._pairs)

    def mend(self, before: str, statements: Sequence[Span], after: str) -> None:
        """Blank what keeps these statements from parsing between `before` and `after`."""
        whole = (statements[0][0], statements[-1][1])
        is_suspect = any(start <= whole[1] and whole[0] <= end for start, end in self._errors)
        if not is_suspect or self._parses(before + self.text[whole[0] : whole[1]] + after):
            return
        if self._budget < 0:
            self.text = _filled(self.text, [whole])
        elif len(statements) > 1:
            half = len(statements) // 2
            self.mend(before, statements[:half], after)
            self.mend(before + self._outline(self.text, whole[0], statements[half][0]), statements[half:], after)
        elif self._mend_outline(before, whole, after):
            for start, end in self._bodies(*whole):
                head, tail = self._outline(self.text, whole[0], start), self._outline(self.text, end, whole[1])
                self.mend(before + head, self.statements(start, end), tail + after)
        else:
            self.text = _filled(self.text, [whole])

    def statements(self, start: int, end: int) -> list[Span]:
        """Cut a body before each line that is outside all brackets and is indented like its first."""
        cuts, indent, previous = [start], None, ""
        for line in self._outside_brackets(r"(?m)^[ \t]*+(?=\S)", start, end):
            indent = line[0] if indent is None else indent
            last = self._code[max(start, line.start() - 200) : line.start()].rstrip()[-1:]
            if line[0] == indent:
                head = self._code[line.end() : line.end() + 10]
                is_start = re.match(_STATEMENT_START, head) or last == ","
                if is_start and previous and (last in ";}" or not re.match(_LEADS_ON, previous)):
                    cuts.append(line.start())
                previous = head
        return list(zip(cuts, [*cuts[1:], end], strict=True))

    def _mend_outline(self, before: str, statement: Span, after: str) -> bool:
        """Return whether the statement, less its bodies, parses as it is or could be made to."""
        for spans, filler in self._remedies(statement):
            text = _filled(self.text, spans, filler)
            if self._budget >= 0 and self._parses(before + self._outline(text, *statement) + after):
                self.text = text
                return True
        return False

    def _remedies(self, statement: Span) -> Iterator[tuple[list[Span], str]]:
        """Yield what to blank and what to put there, least first: nothing, one word everywhere, a bracket pair."""
        yield [], ""
        words, groups = defaultdict(list), []
        for start, end in self._around_bodies(*statement):
            for word in re.compile(r"@?[^\W\d]\w*|[&*~$?]").finditer(self.text, start, end):
                if self._code[word.start()] == word[0][0] or word[0] == "&":  # which the text of an element may hold
                    words[word[0]].append(word.span())
            groups += [(at, self._pairs[at] + 1) for at in range(start, end) if self._pairs.get(at, end) < end]
        for spans in words.values():
            yield from ((spans, filler) for filler in ("", "x"))
        for start, end in sorted(groups, key=lambda group: group[1] - group[0]):
            yield from (([(start + 1, end - 1)], "x"), ([(start + 1, end - 1)], ""), ([(start, end)], ""))

    def _bodies(self, start: int, end: int) -> Iterator[Span]:
        """Yield the outermost blocks that lie wholly in this span."""
        if self._is_indented:
            blocks = re.compile(_INDENTED_BODY).finditer(self._code, start, end)
            yield from (block.span("body") for block in blocks)
            return
        while brace := re.compile(_BRACED_BODY).search(self._code, start, end):
            start = brace.end()
            if (close := self._pairs[brace.start()]) < end:
                yield start, close
                start = close

    def _around_bodies(self, start: int, end: int) -> list[Span]:
        edges = [start, *(edge for body in self._bodies(start, end) for edge in body), end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def _outline(self, text: str, start: int, end: int) -> str:
        """Return the span with its bodies emptied."""
        return "\n".join(text[first:last] for first, last in self._around_bodies(start, end))

    def _outside_brackets(self, pattern: str, start: int, end: int) -> Iterator[re.Match[str]]:
        closed = start
        for match in re.compile(rf"{pattern}|(?P<bracket>[(\[{{])").finditer(self._code, start, end):
            if match.start() >= closed and match["bracket"]:
                closed = self._pairs[match.start()] + 1
            elif match.start() >= closed:
                yield match

    def _parses(self, text: str) -> bool:
        self._budget -= len(text)
        return not broken_nodes(parse(text, self._grammar))


def _with_lines_joined(code: str, pairs: dict[int, int]) -> str:
    """Return code with no line end inside brackets or after a backslash, where indentation means nothing."""
    parts, position = [], 0
    for start in sorted(pairs):
        if start >= position:
            parts += [code[position:start], code[start : pairs[start]].replace("\n", " ")]
            position = pairs[start]
    return "".join([*parts, code[position:]]).replace("\\\n", "  ")


def _filled(text: str, spans: Sequence[Span], filler: str = "") -> str:
    """Return the text with each span blanked, and `filler` in place of its first space."""
    for start, end in spans:
        text = text[:start] + re.sub(".", " ", text[start:end]).replace(" ", filler or " ", 1) + text[end:]
    return text
