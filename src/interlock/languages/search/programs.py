"""Finds the script in a call that starts a shell as a program."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, unquote
from interlock.languages.search.calls import Invocation, invocation_of
from interlock.languages.search.matches import functions_around
from interlock.languages.search.names import bindings_at
from interlock.languages.search.syntax import pick, syntax_of
from interlock.languages.source_file import SourceFile

_SHELL = r"(?i)(?:.*[/\\])?(?:(?:ba|z|da|k|a|pw)?sh|cmd|powershell)(?:\.exe)?|\w*shell\w*"
_SCRIPT_FLAG = r"-[a-z]*c|/[cCkK]|-[cC]ommand"
_MAKES_A_LIST = ("of", "asList", "vec")


def script_of(file: SourceFile, call: Invocation) -> Node | None:
    words = [word for argument in _chained_arguments(file, call) for word in _words(file, argument, call.node)]
    for place in range(1, len(words) - 1):
        is_flag = re.fullmatch(_SCRIPT_FLAG, unquote(words[place]))
        if is_flag and any(re.fullmatch(_SHELL, unquote(word)) for word in words[:place]):
            return words[place + 1]  # the words after it are the script's `$0`, `$1`, and are safe
    return None


def _chained_arguments(file: SourceFile, call: Invocation) -> Iterator[Node]:
    """With those that a builder adds: `Command::new("sh").arg("-c")`."""
    yield from call.arguments
    inner = call.node
    for ancestor in call.node.ancestors():
        outer = invocation_of(ancestor, syntax_of(file))
        if outer and outer.receiver == inner:
            inner = ancestor
            yield from outer.arguments if outer.name in ("arg", "args") else ()


def _words(file: SourceFile, node: Node, use: Node | None) -> list[Node]:
    """A list as its items. `use` is where a name is looked up, which is done one step deep."""
    syntax, kind = syntax_of(file), str(node.kind())
    call = invocation_of(node, syntax)
    if kind in syntax.sequences:
        items = [child for part in syntax.made_of.get(kind, "*") for child in pick(node, part)]
    elif call and call.name in _MAKES_A_LIST:
        items = call.arguments
    elif kind == "identifier" and use is not None:
        scope = next(iter(functions_around(file, use)), None)
        values = [value for binding in bindings_at(file, node.text(), use, scope)[0] for value in binding.values]
        words = [word for value in values for word in _words(file, value, None)]
        return words if words != values else [node]
    else:
        return [node]
    return [word for item in items for word in _words(file, item, use)]
