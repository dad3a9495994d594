"""Parses PowerShell into a tree. A stray token is skipped, and whatever is open at the end counts as closed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from interlock.shell.lexer import MAX_CHARACTERS, MAX_DEPTH, MAX_WORDS, check_limit

# PowerShell takes typographic quotes and dashes for the plain ones.
_SINGLE, _DOUBLE, _DASH = "'\u2018\u2019\u201a\u201b", '"\u201c\u201d\u201e', "[-\u2013\u2014\u2015]"
_WORD_ENDS = r"\s;|&(){},"
_BLANKS = r"(?:[^\S\n]|`\r?\n|<#(?s:.*?)(?:#>|\Z)|#.*)*+"
_LINES = rf"(?:{_BLANKS}\n)*+{_BLANKS}"
_VARIABLE = r"\$(?:\{([^}]*+)\}|((?:\w+:(?=\w))?\w+|[?^$]))"
_REDIRECT = r"[1-6*]?>(?:&[12]|>)?"
_NUMBER = rf"\d+(?:\.\d+)?(?:[kKmMgG][bB])?(?=[{_WORD_ENDS}+*/%>\]-]|\.\.|\Z)"
_STARTS_EXPRESSION = rf"[$(@\[{{!,+{_SINGLE}{_DOUBLE}]|{_DASH}|{_NUMBER}"
_OPERATOR = rf"{_DASH}[a-zA-Z]*|\.\.|[+*/%!?:]"
_ASSIGNS = r"(?:[-+*/%]|\?\?)?="
_KEYWORD = (
    r"(?i:(?:if|while|for|foreach|param)(?=\s*\()|(?:try|do|trap|begin|process|end)(?=\s*\{)"
    r"|(?:switch|function|filter|return|throw|exit)(?![^\s;({}]))"
)
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Node(NamedTuple):
    """A statement or a value.

    | `kind` | `text` | `items` |
    | `pipeline` | what follows it | commands, of which the first may be an `expression` |
    | `command` | its source | the name, then values, `parameter`s and `redirect`s |
    | `expression` | its source | values, `operator`s and `redirect`s |
    | `assignment` | the operator | the target and a statement |
    | `branches`, `foreach`, `function` | the name that it defines | groups and blocks |
    | `parameters` | the source of `param(…)` | |
    | `text`, `variable`, `type`, `splat` | the text or the name | |
    | `word` (unquoted), `string`, `list` | | the parts |
    | `group`, `block`, `table` | a block's source | statements |
    | `member`, `index` | the member's name | the object, then the arguments |
    """

    kind: str
    text: str = ""
    items: Sequence["Node"] = ()


def parse_script(text: str) -> list[Node]:
    check_limit(len(text), MAX_CHARACTERS, "characters")
    return _Parser(text).statements("")


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = self._depth = self._tokens = 0

    def statements(self, closer: str) -> list[Node]:
        """Parse up to the end of the text, or past `closer`."""
        self._descend()
        nodes = []
        while self._more_before(closer):
            if not self._take(r"[;)}\]|]|&&"):
                nodes.append(self._statement())
        self._depth -= 1
        return nodes

    def _statement(self) -> Node:
        keyword = self._take(_KEYWORD).lower()
        self._take(_BLANKS)
        if keyword in ("function", "filter"):
            return self._function()
        if keyword == "param":
            return self._parameters()
        if keyword == "foreach" and (header := self._match(rf"(?i)\s*\(\s*{_VARIABLE}\s+in\b")):
            return Node("foreach", header[1] or header[2], [self._group(), *self._clauses(keyword)])
        if keyword in ("", "return", "throw", "exit"):
            return self._pipeline()
        return Node("branches", "", self._clauses(keyword))

    def _function(self) -> Node:
        """Parse a function. Parameters after its name are moved into its block."""
        name = self._take(rf"[^{_WORD_ENDS}]*")
        header = [self._parameters()] if self._at(r"\s*\(") else []
        source = "".join(f"param{each.text} " for each in header)
        blocks = [Node("block", source + body.text, [*header, *body.items]) for body in self._clauses("")[-1:]]
        return Node("function", name, blocks)

    def _parameters(self) -> Node:
        start = self._position
        self._take(r"\s*\(")
        self._group()
        return Node("parameters", self._text[start : self._position])

    def _clauses(self, keyword: str) -> list[Node]:
        """Parse the conditions and blocks of a construct such as `if … else` or `try … catch`."""
        nodes = []
        while self._more_before(""):
            if self._take(r"\("):
                nodes.append(self._group())
            elif self._take(r"\{"):
                nodes += self._switch_arms() if keyword == "switch" else [self._block()]
                if not self._take(rf"(?i){_LINES}(?:elseif|else|catch|finally)(?![\w-])"):
                    break  # the `while (…)` that ends a `do` is read as a construct of its own
            elif not self._take(r"\[[^\]]*\]|,|-\w+"):
                break
        return nodes

    def _switch_arms(self) -> list[Node]:
        self._descend()
        nodes = []
        while self._more_before("}"):
            nodes += [] if self._take(r"[;|&),]") else [self._argument()]
        self._depth -= 1
        return nodes

    def _pipeline(self) -> Node:
        first = self._expression() if self._at(_STARTS_EXPRESSION) else self._command()
        if first.kind == "expression" and (operator := self._take(_ASSIGNS)):
            self._take(_LINES)
            self._descend()
            statement = self._statement()
            self._depth -= 1
            return Node("assignment", operator, [first, statement])
        commands = [first]
        while self._take(rf"{_LINES}\|(?!\|){_LINES}"):
            commands.append(self._command())
        return Node("pipeline", self._take(r"&&|\|\||&") or ";", commands)

    def _command(self) -> Node:
        start = end = self._position
        self._take(rf"&(?!&)|\.(?=[\s({{${_SINGLE}{_DOUBLE}])")
        items: list[Node] = []
        while self._more_on_line():
            if self._at(_REDIRECT):
                items.append(self._redirect())
            elif self._take(r"--%(?=\s)"):
                words = re.findall(r'(?:[^\s"]|"[^"]*")+', self._take(r"[^\n|]*"))
                items += [Node("text", word.replace('"', "")) for word in words]
            elif items and (name := self._take(rf"{_DASH}[a-zA-Z]\w*(?::|(?![^{_WORD_ENDS}]))")):
                items.append(Node("parameter", f"-{name[1:]}", [self._list()] if name.endswith(":") else []))
            else:
                items.append(self._list())
            end = self._position
        return Node("command", self._text[start:end], items)

    def _redirect(self) -> Node:
        operator = self._take(_REDIRECT)
        return Node("redirect", operator, [] if "&" in operator else [self._list()])

    def _list(self) -> Node:
        self._take(_BLANKS)
        items = [self._argument()]
        while self._take(rf"{_BLANKS},{_LINES}"):
            items.append(self._argument())
        return items[0] if len(items) == 1 else Node("list", "", items)

    def _argument(self) -> Node:
        """Parse a value among a command's arguments, where `$dir\\a.txt` is text and `$file.Name` is not."""
        if name := self._take(r"@\w+"):
            return Node("splat", name[1:])
        is_value = self._at(rf"(?>{_VARIABLE})(?:[{_WORD_ENDS}\[]|\.\w|\Z)|[$@]?\(|@?[{{{_SINGLE}{_DOUBLE}]")
        return self._operand() if is_value else self._word()

    def _word(self) -> Node:
        parts = []
        while self._at(rf"[^{_WORD_ENDS}]") and not self._at(r"`\r?\n"):
            if self._at(f"[{_SINGLE}{_DOUBLE}]"):
                parts.append(self._quoted())
            else:
                parts.append(self._part(f"{_WORD_ENDS}{_SINGLE}{_DOUBLE}"))
        return Node("word", "", parts)

    def _expression(self) -> Node:
        start, items = self._position, list[Node]()
        while self._more_on_line() and not self._at(rf"{_ASSIGNS}|\]"):
            if self._at(_REDIRECT):
                items.append(self._redirect())
            elif operator := self._take(f"{_OPERATOR}|,"):
                items.append(Node("operator", re.sub(_DASH, "-", operator).lower()))
                self._take(_LINES)
            else:
                items.append(self._operand())
        return Node("expression", self._text[start : self._position].strip(), items)

    def _operand(self) -> Node:
        """Parse a value with the members and indexes that follow it."""
        node, depth = self._primary(), self._depth
        while step := self._match(r"(?:\??\.|::)(\w+)(\()?" + ("" if node.kind == "type" else r"|\[")):
            self._descend()
            if step[0] == "[":
                node = Node("index", "", [node, *self.statements("]")])
            else:
                node = Node("member", step[1].lower(), [node, *(self.statements(")") if step[2] else [])])
        self._depth = depth
        return node

    def _primary(self) -> Node:
        if self._take(r"[$@]?\("):
            return self._group()
        if self._take(r"\{"):
            return self._block()
        if self._take(r"@\{"):
            return self._table()
        if self._at(f"@?[{_SINGLE}{_DOUBLE}]"):
            return self._quoted()
        if name := self._take(r"\[(?:[^\[\]]|\[[^\[\]]*\])*+\]"):
            return Node("type", name[1:-1].lower().removeprefix("system."))
        if variable := self._match(_VARIABLE):
            return Node("variable", variable[1] or variable[2] or "")
        return Node("text", self._take(rf"{_NUMBER}|\w+|(?s:.)"))

    def _group(self) -> Node:
        return Node("group", "", self.statements(")"))

    def _block(self) -> Node:
        start = self._position
        items = self.statements("}")
        return Node("block", self._text[start : self._position].removesuffix("}"), items)

    def _table(self) -> Node:
        self._descend()
        values = []
        while self._more_before("}"):
            self._take(rf";|[^=}}]*+=?{_LINES}")
            values += [self._statement()] if self._text[self._position - 1] != ";" and self._more_on_line() else []
        self._depth -= 1
        return Node("table", "", values)

    def _quoted(self) -> Node:
        here = self._take("@")
        quotes = _SINGLE if self._at(f"[{_SINGLE}]") else _DOUBLE
        self._position += 1
        is_here = bool(here and self._take(r"[^\S\n]*\n"))
        closer = rf"(?:\r?\n|(?<=\n))[{quotes}]@" if is_here else f"[{quotes}](?![{quotes}])"
        parts = []
        while self._position < len(self._text) and not self._take(closer):
            if not is_here and (doubled := self._take(f"[{quotes}]{{2}}")):
                parts.append(Node("text", doubled[1]))
            elif quotes == _SINGLE:
                parts.append(Node("text", self._take(r"(?s:.)[^\r\n]*" if is_here else f"[^{quotes}]+")))
            else:
                parts.append(self._part(r"\r\n" if is_here else quotes))
        return Node("string", "", parts)

    def _part(self, ends: str) -> Node:
        """Parse the next piece of text in which `$` and the backtick are special."""
        if self._take(r"\$\("):
            return self._group()
        if variable := self._match(_VARIABLE):
            return Node("variable", variable[1] or variable[2] or "")
        if escape := self._take(r"`(?s:.)"):
            return Node("text", _ESCAPES.get(escape[1], escape[1]))
        return Node("text", self._take(f"(?s:.)[^$`{ends}]*"))

    def _more_on_line(self) -> bool:
        """Step over blanks, and return whether the command goes on."""
        self._count()
        self._take(_BLANKS)
        return self._at(r"[^\n;|&)}]")

    def _more_before(self, closer: str) -> bool:
        """Step over blank lines and `closer`, and return whether anything else came first."""
        self._count()
        self._take(_LINES)
        return self._position < len(self._text) and not (closer and self._take(re.escape(closer)))

    def _count(self) -> None:
        self._tokens += 1
        check_limit(self._tokens, 2 * MAX_WORDS, "words and parts of words")

    def _descend(self) -> None:
        self._depth += 1
        check_limit(self._depth, MAX_DEPTH, "levels of nesting")

    def _at(self, pattern: str) -> bool:
        return re.compile(pattern).match(self._text, self._position) is not None

    def _match(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self._text, self._position)
        self._position = found.end() if found else self._position
        return found

    def _take(self, pattern: str) -> str:
        found = self._match(pattern)
        return found[0] if found else ""
