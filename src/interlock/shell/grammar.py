"""Shell text to a tree. A shell runs the lines before a syntax error, so a stray token is skipped, never fatal."""

from interlock.shell.lexer import Lexer, Node, Part, Word, source_of

_CASE_ARM_ENDS = (";;&", ";;", ";&")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")


def parse_tree(text: str) -> list[Node]:
    return _sequence(Lexer(text, _sequence), "")


def statements(text: str) -> list[tuple[int, int, list[Node]]]:
    """Return where each statement starts and ends, and its commands. `&&`, `;`, `&` and a line end part them."""
    lexer, found, start, nodes = Lexer(text, _sequence), [], 0, list[Node]()
    while _skip_lines(lexer):
        if lexer.take(";", "&&", "|", ")") or _take_keyword(lexer, *_CLOSERS):
            continue
        start = start if nodes else lexer.position
        node = _command(lexer)
        end = lexer.position
        lexer.skip_blanks()
        nodes.append(node._replace(joiner=lexer.take("&&", "||", "|&", "|", "&", ";", "\n").strip() or ";"))
        if not nodes[-1].joiner.startswith("|"):
            found.append((start, end, nodes))
            nodes = []
    return found


def _sequence(lexer: Lexer, closers: str) -> list[Node]:
    """The commands up to the end of the text or one of the space-separated `closers`, which is left unread."""
    lexer.descend()
    nodes = []
    while _skip_lines(lexer) and not _at(lexer, closers.split()):
        if lexer.take(";", "&&", "|", ")") or _take_keyword(lexer, *_CLOSERS):
            continue
        node = _command(lexer)
        lexer.skip_blanks()
        joiner = "" if lexer.peek(2) in _CASE_ARM_ENDS else lexer.take("&&", "||", "|&", "|", "&", ";", "\n")
        nodes.append(node._replace(joiner={"|&": "|", "\n": ";", "": ";"}.get(joiner, joiner)))
    lexer.depth -= 1
    return nodes


def _skip_lines(lexer: Lexer) -> bool:
    """Step over blank lines, and say whether any text is left."""
    lexer.skip_blanks()
    while lexer.take("\n"):
        lexer.skip_blanks()
    return bool(lexer.peek())


def _at(lexer: Lexer, closers: list[str]) -> bool:
    keyword = lexer.keyword()
    return keyword in closers if keyword else lexer.peek() in closers or lexer.peek(2) in closers


def _take_keyword(lexer: Lexer, *keywords: str) -> str:
    keyword = lexer.keyword()
    return lexer.take(keyword) if keyword in keywords else ""


def _block(lexer: Lexer, closer: str) -> list[Node]:
    body = _sequence(lexer, closer)
    lexer.take(closer)
    return body


def _command(lexer: Lexer) -> Node:
    node = _construct(lexer)
    if node is None:
        return _simple(lexer)
    redirects = []
    lexer.skip_blanks()
    while redirect := lexer.redirect():
        redirects.append(redirect)
        lexer.skip_blanks()
    return node._replace(redirects=redirects)


def _construct(lexer: Lexer) -> Node | None:
    if lexer.arithmetic():
        return Node("((")
    if lexer.take("("):
        return Node("(", body=_block(lexer, ")"))
    keyword = _take_keyword(lexer, *_CONSTRUCTS)
    return _CONSTRUCTS[keyword](lexer) if keyword else None


def _simple(lexer: Lexer) -> Node:
    words: list[Word] = []
    redirects = []
    while True:
        lexer.skip_blanks()
        if redirect := lexer.redirect():
            redirects.append(redirect)
        elif word := lexer.word():
            words.append(_with_parentheses(lexer, word))
        elif len(words) == 1 and lexer.take("()", "( )"):
            return Node("function", words, _one_command(lexer))
        else:
            return Node("simple", words, redirects=redirects)


def _with_parentheses(lexer: Lexer, word: Word) -> Word:
    """Take in the list of `name=(a b)`, or the pattern of `!(a|b)`."""
    last = word[-1].text[-1:]
    if last not in tuple("=!@?*+") or not lexer.take("("):
        return word
    items = _words_until(lexer, ")")
    if last != "=":
        return [*word, Part("opaque", f"({'|'.join(map(source_of, items))})", False)]
    parts = [part for item in items for part in (Part("item", "", False), *item)]
    return word + (parts if word[-1].text.endswith("+=") else parts[1:])


def _words_until(lexer: Lexer, closer: str) -> list[Word]:
    """The words before `closer`, in a place where operators mean something else."""
    words = []
    while _skip_lines(lexer) and not lexer.take(closer):
        if word := lexer.word():
            words.append(word)
        else:
            lexer.take(lexer.peek())
    return words


def _one_command(lexer: Lexer) -> list[Node]:
    lexer.descend()
    _skip_lines(lexer)
    node = _command(lexer)
    lexer.depth -= 1
    return [node]


def _function(lexer: Lexer) -> Node:
    lexer.skip_blanks()
    name = lexer.word()
    lexer.skip_blanks()
    lexer.take("()")
    return Node("function", [name], _one_command(lexer))


def _if(lexer: Lexer) -> Node:
    body = []
    keyword = "if"
    while keyword:
        if keyword != "else":
            body.append(Node("if", body=_block(lexer, "then"), joiner=";"))
        body.append(Node("branch", body=_sequence(lexer, "elif else fi"), joiner=";"))
        keyword = _take_keyword(lexer, "elif", "else")
    lexer.take("fi")
    return Node("{", body=body)


def _while(lexer: Lexer) -> Node:
    condition = Node("if", body=_block(lexer, "do"), joiner=";")
    return Node("while", body=[condition, *_block(lexer, "done")])


def _for(lexer: Lexer) -> Node:
    """Its words are the variable, `in`, and the values."""
    lexer.skip_blanks()
    words: list[Word] = []
    while not lexer.arithmetic() and (len(words) > 1 or lexer.keyword() != "do") and (word := lexer.word()):
        words.append(word)
        lexer.skip_blanks()
    return Node("for", words, _block(lexer, "done"))


def _case(lexer: Lexer) -> Node:
    lexer.skip_blanks()
    subject = lexer.word()
    _skip_lines(lexer)
    _take_keyword(lexer, "in")
    arms = []
    while _skip_lines(lexer) and not _take_keyword(lexer, "esac"):
        patterns = _words_until(lexer, ")")
        arms.append(Node("branch", patterns, _sequence(lexer, ";; ;& esac"), joiner=";"))
        lexer.take(*_CASE_ARM_ENDS)
    return Node("{", [subject], arms)


def _time(lexer: Lexer) -> Node:
    lexer.skip_blanks()
    while lexer.peek() == "-":
        option = source_of(lexer.word())
        lexer.skip_blanks()
        if option in ("-f", "-o"):
            lexer.word()
            lexer.skip_blanks()
    return Node("{", body=_one_command(lexer))


_CONSTRUCTS = {
    "{": lambda lexer: Node("{", body=_block(lexer, "}")),
    "!": lambda lexer: Node("!", body=_one_command(lexer)),
    "[[": lambda lexer: Node("[[", _words_until(lexer, "]]")),
    "case": _case,
    "for": _for,
    "function": _function,
    "if": _if,
    "select": _for,
    "time": _time,
    "until": _while,
    "while": _while,
}
