"""Parses shell text into a tree. A shell runs the lines before a syntax error, so a stray token is only skipped."""

from interlock.shell.lexer import ShellLexer, ShellNode, Word, WordPart, source_of

_CASE_ARM_ENDS = (";;&", ";;", ";&")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_GLOB_QUALIFIERS = ("(N)", "(.)", "(.N)", "(N.)", "(D)", "(DN)", "(ND)")  # those that leave the files as they are


def parse_tree(text: str) -> list[ShellNode]:
    return _sequence(ShellLexer(text, _sequence), "")


def statements(text: str) -> list[tuple[int, int, list[ShellNode]]]:
    """Return where each statement starts and ends, and its commands. `&&`, `;`, `&` and a line end part them."""
    lexer, found, start, nodes = ShellLexer(text, _sequence), [], 0, list[ShellNode]()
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


def _sequence(lexer: ShellLexer, closers: str) -> list[ShellNode]:
    """Parse commands up to the end of the text or one of the space-separated `closers`, which is left unread."""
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


def _skip_lines(lexer: ShellLexer) -> bool:
    """Step over blank lines, and say whether any text is left."""
    lexer.skip_blanks()
    while lexer.take("\n"):
        lexer.skip_blanks()
    return bool(lexer.peek())


def _at(lexer: ShellLexer, closers: list[str]) -> bool:
    keyword = lexer.keyword()
    return keyword in closers if keyword else lexer.peek() in closers or lexer.peek(2) in closers


def _take_keyword(lexer: ShellLexer, *keywords: str) -> str:
    keyword = lexer.keyword()
    return lexer.take(keyword) if keyword in keywords else ""


def _block(lexer: ShellLexer, closer: str) -> list[ShellNode]:
    body = _sequence(lexer, closer)
    lexer.take(closer)
    return body


def _command(lexer: ShellLexer) -> ShellNode:
    node = _construct(lexer)
    if node is None:
        return _simple(lexer)
    redirects = []
    lexer.skip_blanks()
    while redirect := lexer.redirect():
        redirects.append(redirect)
        lexer.skip_blanks()
    return node._replace(redirects=redirects)


def _construct(lexer: ShellLexer) -> ShellNode | None:
    if lexer.arithmetic():
        return ShellNode("((")
    if lexer.take("("):
        return ShellNode("(", body=_block(lexer, ")"))
    keyword = _take_keyword(lexer, *_CONSTRUCTS)
    return _CONSTRUCTS[keyword](lexer) if keyword else None


def _simple(lexer: ShellLexer) -> ShellNode:
    words: list[Word] = []
    redirects = []
    while True:
        lexer.skip_blanks()
        if redirect := lexer.redirect():
            redirects.append(redirect)
        elif word := lexer.word():
            if not words and not word[0].quoted and word[0].text[:1] == "=":  # zsh's `=git` is the path to git
                word[0] = word[0]._replace(text=word[0].text[1:])
            words.append(_with_parentheses(lexer, word))
        elif len(words) == 1 and lexer.take("()", "( )"):
            return ShellNode("function", words, _one_command(lexer))
        else:
            return ShellNode("simple", words, redirects=redirects)


def _with_parentheses(lexer: ShellLexer, word: Word) -> Word:
    """Take in the list of `name=(a b)`, the pattern of `!(a|b)`, or the qualifier of zsh's `*.py(N)`."""
    last = word[-1].text[-1:]
    is_pattern = any("*" in part.text and not part.quoted for part in word)
    if is_pattern and "=" not in source_of(word) and lexer.take(*_GLOB_QUALIFIERS):
        return word
    if last not in tuple("=!@?*+") or not lexer.take("("):
        return word
    items = _words_until(lexer, ")")
    if last != "=":
        return [*word, WordPart("opaque", f"({'|'.join(map(source_of, items))})", False)]
    parts = [part for item in items for part in (WordPart("item", "", False), *item)]
    return word + (parts if word[-1].text.endswith("+=") else parts[1:])


def _words_until(lexer: ShellLexer, closer: str) -> list[Word]:
    """Read the words before `closer`, in a place where operators mean something else."""
    words = []
    while _skip_lines(lexer) and not lexer.take(closer):
        if word := lexer.word():
            words.append(word)
        else:
            lexer.take(lexer.peek())
    return words


def _one_command(lexer: ShellLexer) -> list[ShellNode]:
    lexer.descend()
    _skip_lines(lexer)
    node = _command(lexer)
    lexer.depth -= 1
    return [node]


def _function(lexer: ShellLexer) -> ShellNode:
    lexer.skip_blanks()
    name = lexer.word()
    lexer.skip_blanks()
    lexer.take("()")
    return ShellNode("function", [name], _one_command(lexer))


def _if(lexer: ShellLexer) -> ShellNode:
    body = []
    keyword = "if"
    while keyword:
        if keyword != "else":
            body.append(ShellNode("if", body=_block(lexer, "then"), joiner=";"))
        body.append(ShellNode("branch", body=_sequence(lexer, "elif else fi"), joiner=";"))
        keyword = _take_keyword(lexer, "elif", "else")
    lexer.take("fi")
    return ShellNode("{", body=body)


def _while(lexer: ShellLexer) -> ShellNode:
    condition = ShellNode("if", body=_block(lexer, "do"), joiner=";")
    return ShellNode("while", body=[condition, *_block(lexer, "done")])


def _for(lexer: ShellLexer) -> ShellNode:
    """Parse a `for` loop. The node's words are the variable, `in`, and the values."""
    lexer.skip_blanks()
    words: list[Word] = []
    while not lexer.arithmetic() and (len(words) > 1 or lexer.keyword() != "do") and (word := lexer.word()):
        words.append(word)
        lexer.skip_blanks()
    if len(words) == 1 and lexer.take("("):  # zsh's `for name (values) command`
        words += [[WordPart("text", "in", False)], *_words_until(lexer, ")")]
        lexer.skip_blanks()
        if lexer.peek() not in ";\n" and lexer.keyword() != "do":
            return ShellNode("for", words, _one_command(lexer))
    return ShellNode("for", words, _block(lexer, "done"))


def _case(lexer: ShellLexer) -> ShellNode:
    lexer.skip_blanks()
    subject = lexer.word()
    _skip_lines(lexer)
    _take_keyword(lexer, "in")
    arms = []
    while _skip_lines(lexer) and not _take_keyword(lexer, "esac"):
        patterns = _words_until(lexer, ")")
        arms.append(ShellNode("branch", patterns, _sequence(lexer, ";; ;& esac"), joiner=";"))
        lexer.take(*_CASE_ARM_ENDS)
    return ShellNode("{", [subject], arms)


def _time(lexer: ShellLexer) -> ShellNode:
    lexer.skip_blanks()
    while lexer.peek() == "-":
        option = source_of(lexer.word())
        lexer.skip_blanks()
        if option in ("-f", "-o"):
            lexer.word()
            lexer.skip_blanks()
    return ShellNode("{", body=_one_command(lexer))


_CONSTRUCTS = {
    "{": lambda lexer: ShellNode("{", body=_block(lexer, "}")),
    "!": lambda lexer: ShellNode("!", body=_one_command(lexer)),
    "[[": lambda lexer: ShellNode("[[", _words_until(lexer, "]]")),
    "case": _case,
    "for": _for,
    "function": _function,
    "if": _if,
    "select": _for,
    "time": _time,
    "until": _while,
    "while": _while,
}
