"""Walks PowerShell text, taking every branch, and hands each program that it would run to the POSIX interpreter."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from interlock.shell.command import Command
from interlock.shell.expansion import UNKNOWN, ShellScope
from interlock.shell.lexer import MAX_ARGUMENTS, MAX_CHARACTERS, MAX_DEPTH, check_limit
from interlock.shell.powershell.cmdlets import (
    CMDLETS,
    Call,
    call_static,
    full_path,
    in_turns,
    is_program,
    with_slashes,
)
from interlock.shell.powershell.parameters import Argument, ParameterNames, Parameters
from interlock.shell.powershell.parser import Node, parse_script
from interlock.shell.powershell.values import (
    BLOCK,
    FALSE,
    SOMETHING,
    TRUE,
    Value,
    as_text,
    from_text,
    is_known,
    member_of,
    operate,
)

_IN_POSIX = {"USERPROFILE": "HOME", "TEMP": "TMPDIR", "TMP": "TMPDIR"}
_SCOPE = r"^(?:global|script|local|private|using):"
# From the loosest to the tightest. The empty string stands for every other operator.
_PRECEDENCE = (("-and", "-or", "-xor"), ("",), ("+", "-"), (",",))


class PosixShell(NamedTuple):
    """The interpreter that started PowerShell, whose machine and limits it shares."""

    dispatch: Callable[[Command, ShellScope], str | None]
    glob: Callable[[str, str], list[str]]
    step: Callable[[], None]


class PowerShell:
    """One PowerShell process. `scope` has its directory and environment."""

    def __init__(self, posix: PosixShell, scope: ShellScope, within: tuple[str, ...]) -> None:
        self._posix, self._scope, self._within = posix, scope, within
        self._variables: dict[str, Value] = {"null": [], "true": [TRUE], "false": [FALSE]}
        self._is_array: dict[str, bool] = {}  # with one item, a list is otherwise taken for a text
        self._functions: dict[str, str] = {}
        self._parsed: dict[str, Sequence[Node]] = {}
        self._source = ""  # the cmdlet or the statement that is running
        self._arguments: Sequence[Argument] = ()  # of the function that was called last
        self._depth = 0

    @property
    def folder(self) -> str:
        return self._scope.folder

    def evaluate(self, script: str, item: Value | None = None) -> Value:
        if not is_known([script]):
            return [SOMETHING]
        if script not in self._parsed:
            self._parsed[script] = parse_script(script.removeprefix(BLOCK))
        outer = self.variable("_")
        self._variables["_"] = outer if item is None else item
        output = self._statements(self._parsed[script])
        self._variables["_"] = outer
        return output

    def run(self, *words: str, stdin: str | None = None, folder: str = "") -> str | None:
        # Only `cd` minds what follows it, and only a listing whether its output is used.
        joiner = "|" if words[0] == "find" else ";"
        return self._dispatch(words, stdin, joiner, self._source, folder)

    def glob(self, pattern: str) -> list[str]:
        return self._posix.glob(pattern, self.folder)

    def variable(self, name: str) -> Value:
        name = re.sub(_SCOPE, "", name.lower())
        if name.startswith("env:") or name in ("home", "pwd"):
            key, known = name.removeprefix("env:").upper(), self._scope.variables
            return [known.get(key, known.get(_IN_POSIX.get(key, ""), f"{UNKNOWN}${name}"))]
        return self._variables.get("_" if name == "psitem" else name, [f"{UNKNOWN}${name}"])

    def assign(self, name: str, value: Value) -> None:
        name = re.sub(_SCOPE, "", name.lower())
        if name.startswith("env:"):  # on Windows, a variable's case does not matter
            key, text = name[4:].upper(), " ".join(value)
            words = ["export", f"{key}={text}"] if text else ["unset", key]
            self._scope.run_builtin(words)
            self.run(*words)
        elif name != "null":
            self._variables[name] = value

    def _dispatch(
        self, words: Sequence[str], stdin: str | None, joiner: str, source: str = "", folder: str = ""
    ) -> str | None:
        command = Command(
            words=tuple(map(_shown, words)),
            variables={name: _shown(value) for name, value in self._scope.environment().items()},
            redirects=(),
            folder=_shown(folder) or self.folder,
            joiner=joiner,
            within=self._within,
            stdin=stdin,
            exact=is_known(list(words)),
            source=source,
        )
        return self._posix.dispatch(command, self._scope)

    def _statements(self, nodes: Sequence[Node], is_used: bool = True) -> Value:
        self._depth += 1
        check_limit(self._depth, MAX_DEPTH, "levels of nesting")
        output = [item for node in _chained(nodes) for item in self._statement(node, is_used)]
        self._depth -= 1
        return _bounded(output)

    def _statement(self, node: Node, is_used: bool) -> Value:
        self._posix.step()
        if node.kind == "pipeline":
            return self._pipeline(node, is_used)
        if node.kind == "assignment":
            self._assignment(node)
        elif node.kind == "parameters":
            self._bind(node.text.lower())
        elif node.kind == "function":
            self._functions[re.sub(_SCOPE, "", node.text.lower())] = " ".join(self._values(node.items))
        elif node.kind == "foreach":
            output = []
            for item in in_turns(self._value(node.items[0])):
                self.assign(node.text, item)
                output += self._branches(node.items[1:])
            return output
        elif self._branches(node.items):
            return [SOMETHING]  # whether a branch is taken is not known
        return []

    def _bind(self, declaration: str) -> None:
        """Give a function's parameters their arguments. One that is left out has an unknown value."""
        declared = re.findall(r"(\[switch\]|[(,\]])\s*\$(\w+)", declaration)
        valued, switches = (
            [name for kind, name in declared if (kind == "[switch]") == is_one] for is_one in (False, True)
        )
        given = Parameters(self._arguments, ParameterNames(" ".join(valued), "", " ".join(switches)))
        for name in valued:
            self.assign(name, given[name] or [SOMETHING])

    def _branches(self, nodes: Sequence[Node]) -> Value:
        outputs = [(node.kind, self._statements(node.items)) for node in nodes if node.kind in ("group", "block")]
        return [item for kind, output in outputs if kind == "block" for item in output]

    def _assignment(self, node: Node) -> None:
        target, statement = node.items
        value = self._statements([statement])
        variables = [item.text for item in target.items if item.kind == "variable"]
        self._source = f"{target.text} {node.text} {_shown(' '.join(value))}"
        for name in variables:
            if node.text == "=":
                self._is_array[name.lower()] = any(each.text.startswith("@(") for each in statement.items[:1])
            operator = "," if node.text == "+=" and self._is_array.get(name.lower()) else node.text[0]
            result = value if node.text == "=" else operate(self.variable(name), operator, value)
            self.assign(name, _bounded(result) if len(variables) == 1 else [SOMETHING])

    def _pipeline(self, node: Node, is_used: bool) -> Value:
        piped: Value | None = None
        for element in node.items:
            items = [item for item in element.items if item.kind != "redirect"]
            redirects = [item for item in element.items if item.kind == "redirect" and item.items]
            if element.kind == "expression":
                piped = self._operation(items)
            else:
                is_read = (
                    (is_used and node.text not in ("&&", "||")) or bool(redirects) or element is not node.items[-1]
                )
                piped = self._command(element.text, items, piped, "|" if is_read else node.text)
            for redirect in redirects:
                piped = self._redirect(redirect, piped, element.text)
        return piped or []

    def _redirect(self, node: Node, output: Value, source: str) -> Value:
        """Write what is redirected, and return what is left of the output."""
        is_output, target = node.text[0] in ">1*", " ".join(self._values(node.items))
        if target and target.lower() not in ("nul", "/dev/null"):
            self._source = source
            text = as_text(output) if is_output else None
            self.run("tee", *["-a"] * node.text.endswith(">>"), "--", full_path(target, self), stdin=text)
        return [] if is_output else output

    def _command(self, source: str, items: Sequence[Node], piped: Value | None, joiner: str) -> Value:
        if not items:
            return []
        self._posix.step()
        name, arguments = " ".join(self._value(items[0])), list(map(self._argument, items[1:]))
        words = [word for argument in arguments for word in _as_words(argument)]
        key = name.lower().rpartition("\\")[2] if "-" in name else name.lower()  # less the name of its module
        if name.startswith(BLOCK) or key in self._functions:
            return self._call(key if key in self._functions else "&", self._functions.get(key, name), arguments)
        if key in ("echo", "write", "write-output"):
            values = [item for argument in arguments for item in argument.value or []]
            return values if arguments else piped or []
        if cmdlet := CMDLETS.get(key):
            given = Parameters(arguments, cmdlet.signature)
            if not is_program(key, given, piped):
                outer, self._within, self._source = self._within, (*self._within, cmdlet.name), source
                output = None if "whatif" in given else cmdlet.act(Call(self, given, piped))
                self._within = outer
                return _bounded(output or [])
        if "-" in key:  # a cmdlet such as `Invoke-Command`, which runs the blocks that it is given
            for block in (word for word in words if word.startswith(BLOCK)):
                self.evaluate(block)
        words = [word for node, each in zip(items[1:], arguments, strict=True) for word in self._native(node, each)]
        stdin = None if piped is None else as_text(piped)
        return from_text(self._dispatch([name.replace("\\", "/"), *words], stdin, joiner))

    def _call(self, name: str, body: str, arguments: Sequence[Argument]) -> Value:
        if name != "&" and name in self._within:
            return [SOMETHING]
        outer, self._within = self._within, (*self._within, name)
        self._arguments = arguments
        self._variables["args"] = [word for argument in arguments for word in _as_words(argument)]
        output = self.evaluate(body)
        self._within = outer
        return output

    def _argument(self, node: Node) -> Argument:
        if node.kind == "parameter":
            return Argument(node.text, self._values(node.items) if node.items else None)
        return Argument("", self._value(node))

    def _native(self, node: Node, argument: Argument) -> Value:
        """Return an argument as a program gets it. One that is not quoted may be a wildcard, or start with `~`."""
        words = list(map(with_slashes, _as_words(argument)))
        if node.kind != "word":
            return words
        word = full_path(words[0], self) if words[0].startswith("~/") else words[0]
        return (self.glob(word) if "*" in word or "?" in word else []) or [word]

    def _values(self, nodes: Sequence[Node]) -> Value:
        return [item for node in nodes for item in self._value(node)]

    def _value(self, node: Node) -> Value:
        if node.kind in ("word", "string"):
            parts = [" ".join(self._value(part)) for part in node.items]
            return ["".join(_bounded(parts))]
        if node.kind in ("variable", "splat"):
            return self.variable(node.text)
        if node.kind == "block":
            self._parsed[BLOCK + node.text] = node.items
            return [BLOCK + node.text]
        if node.kind == "member":
            return self._member(node)
        if node.kind in ("group", "table"):
            output = self._statements(node.items)
            return output if node.kind == "group" else [SOMETHING]
        if node.kind == "list":
            return self._values(node.items)
        return [node.text if node.kind == "text" else SOMETHING]

    def _member(self, node: Node) -> Value:
        owner, arguments = node.items[0], self._statements(node.items[1:])
        if owner.kind == "type":
            self._source = f"[{owner.text}]::{node.text}({_shown(''.join(arguments[:1]))})"
            return call_static(f"{owner.text}::{node.text}", arguments, self)
        value = self._value(owner)
        if node.text == "delete":
            self._source = f"({_shown(' '.join(value[:1]))}).Delete()"
            self.run("rm", *["-r"] * (arguments == [TRUE]), "--", *value)
        return [SOMETHING] if arguments else member_of(value, "name" if node.text == "source" else node.text)

    def _operation(self, items: Sequence[Node], level: int = 0) -> Value:
        """Evaluate operands and operators, from the loosest operator inwards."""
        if level == len(_PRECEDENCE):
            values = [self._value(item) for item in items if item.kind != "type"]  # a cast changes no text
            return values[0] if len(values) == 1 else [SOMETHING]
        operands: list[list[Node]] = [[]]
        operators = []
        for item in items:
            if item.kind == "operator" and _level_of(item.text) == level:
                operators.append(item.text)
                operands.append([])
            else:
                operands[-1].append(item)
        result = self._operation(operands[0], level + 1)
        for operator, operand in zip(operators, operands[1:], strict=True):
            result = _bounded(operate(result, operator, self._operation(operand, level + 1)))
        return result


def run_script(text: str, posix: PosixShell, scope: ShellScope, within: tuple[str, ...]) -> str | None:
    """Walk a script in a new PowerShell process, and return its output if that is known."""
    return as_text(PowerShell(posix, scope, within).evaluate(text))


def _chained(nodes: Sequence[Node]) -> list[Node]:
    """Return the statements, with `&&` after each whose status the next one tests. Windows PowerShell has no `&&`."""
    tested = {
        index for index, node in enumerate(nodes[1:]) if node.kind == "branches" and _reads_status(node.items[:1])
    }
    return [
        node._replace(text="&&") if index in tested and node.kind == "pipeline" else node
        for index, node in enumerate(nodes)
    ]


def _reads_status(nodes: Sequence[Node]) -> bool:
    return any(
        (node.kind == "variable" and node.text.lower() in ("?", "lastexitcode")) or _reads_status(node.items)
        for node in nodes
    )


def _level_of(operator: str) -> int:
    return next((level for level, operators in enumerate(_PRECEDENCE) if operator in operators), 1)


def _as_words(argument: Argument) -> Value:
    if not argument.parameter:
        return argument.value or []
    return [argument.parameter + " ".join(argument.value or [])]


def _bounded(value: Value) -> Value:
    check_limit(len(value), MAX_ARGUMENTS, "arguments once expanded")
    check_limit(sum(map(len, value)), 20 * MAX_CHARACTERS, "characters once expanded")
    return value


def _shown(text: str) -> str:
    return text.replace(UNKNOWN, "").replace(BLOCK, "")
