"""Walks a command line as a shell would, taking every branch, and hands each command to a `Machine`."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from interlock.shell.command import Command
from interlock.shell.expansion import NEXT_ITEM, UNKNOWN, Expander
from interlock.shell.grammar import parse_tree
from interlock.shell.lexer import Node, Word, source_of
from interlock.shell.limits import MAX_ARGUMENTS, MAX_CHARACTERS, MAX_DEPTH, MAX_STEPS, MAX_WORDS, hold
from interlock.shell.scope import DECLARATIONS, Scope, assignment
from interlock.shell.wrappers import inline_script, peel, script_file, xargs_runs

_UNROLL_UNTIL = 1_000  # steps; after that many, a loop's remaining values go round together


class Machine(Protocol):
    """What a command line acts on. Text that is not known is None."""

    def run(self, command: Command) -> str | None:
        """Take note of a command, and give its output."""

    def read(self, path: str) -> str | None: ...

    def write(self, path: str, text: str | None, append: bool) -> None: ...

    def script(self, path: str) -> str | None:
        """The text of a script that is to be followed when it is run."""

    def glob(self, pattern: str, folder: str) -> list[str]: ...

    def is_missing(self, folder: str) -> bool:
        """Whether it is certain that `cd` would fail."""


class _Place(NamedTuple):
    """Where in the line a node stands."""

    joiner: str = ";"
    within: tuple[str, ...] = ()
    stdin: str | None = None

    def inside(self, name: str) -> "_Place":
        return self._replace(within=(*self.within, name))


class Interpreter:
    """One walk. Lines and commands that a machine finds inside a command go through it too, to share its limits."""

    def __init__(self, machine: Machine, variables: Mapping[str, str]) -> None:
        self._machine = machine
        self._variables = variables
        self._depth = self._steps = self._words = self._arguments = self._characters = 0

    def run_line(self, line: str, folder: str, exported: Mapping[str, str]) -> str | None:
        return self._text(line, Scope(folder, self._variables, exported), _Place())

    def run_command(self, command: Command) -> str | None:
        return self._dispatch(command, Scope(command.folder, self._variables, command.variables))

    def _text(self, text: str, scope: Scope, place: _Place) -> str | None:
        self._characters += len(text)
        hold(self._characters, 2 * MAX_CHARACTERS, "characters once expanded")
        return self._sequence(parse_tree(text), scope, place)

    def _sequence(self, nodes: Sequence[Node], scope: Scope, place: _Place) -> str | None:
        self._depth += 1
        hold(self._depth, MAX_DEPTH, "levels of nesting")
        outputs = []
        stdin, piped = place.stdin, False
        for node in nodes:
            joiner = place.joiner if node is nodes[-1] and node.joiner != "&" else node.joiner
            own_process = piped or node.joiner in ("|", "&")
            output = self._node(node, scope.copy() if own_process else scope, _Place(joiner, place.within, stdin))
            piped = node.joiner == "|"
            stdin = output if piped else place.stdin
            outputs.append("" if piped else output)
        self._depth -= 1
        return _concatenated(outputs)

    def _node(self, node: Node, scope: Scope, place: _Place) -> str | None:
        self._step(words=len(node.words))
        expander = Expander(
            scope.variables,
            lambda body: self._sequence(body, scope.copy(), _Place(within=(*place.within, "$()"))),
            lambda pattern: self._machine.glob(pattern, scope.folder),
        )
        redirects = [(operator, _target(operator, word, expander)) for operator, word in node.redirects]
        place = place._replace(stdin=self._input(redirects, scope, place.stdin))
        folder = scope.folder
        if node.kind == "simple":
            output = self._simple(node, redirects, expander, scope, place)
        else:
            output = self._construct(node, expander.arguments(node.words), scope, place)
        return self._redirected(output, redirects, folder)

    def _step(self, words: int = 0, arguments: int = 0) -> None:
        self._steps += 1
        self._words += words
        self._arguments += arguments
        hold(self._steps, MAX_STEPS, "steps")
        hold(self._words, MAX_WORDS, "words")
        hold(self._arguments, MAX_ARGUMENTS, "arguments once expanded")

    def _input(self, redirects: list[tuple[str, str]], scope: Scope, stdin: str | None) -> str | None:
        for operator, target in redirects:
            if operator in ("<<", "<<<"):
                stdin = None if UNKNOWN in target else target + "\n" * (operator == "<<<")
            elif operator == "<":
                stdin = self._machine.read(_path(scope.folder, target))
        return stdin

    def _redirected(self, output: str | None, redirects: list[tuple[str, str]], folder: str) -> str | None:
        """Write what is redirected, and give what is left of the output."""
        for operator, target in redirects:
            if ">" not in operator:
                continue
            is_output = operator.removeprefix("1")[0] in ">&"
            if not (operator.endswith("&") and (target.isdigit() or target == "-")):
                self._machine.write(_path(folder, target), output if is_output else None, ">>" in operator)
            output = "" if is_output else output
        return output

    def _construct(self, node: Node, words: list[str], scope: Scope, place: _Place) -> str | None:
        if node.kind == "function":
            scope.functions["".join(words)] = node.body
            return ""
        if node.kind == "for":
            return self._loop(node, "".join(words[:1]), words[2:], scope, place)
        if node.kind == "while":
            name = _variable_read_by(node.body[0])
            return self._loop(node, name, (place.stdin or "").splitlines() if name else [], scope, place)
        if node.kind in ("(", "{"):
            return self._sequence(node.body, scope.copy() if node.kind == "(" else scope, place)
        output = self._sequence(node.body, scope, place.inside(node.kind))
        return None if output else output  # whether a branch prints is not known

    def _loop(self, node: Node, name: str, values: list[str], scope: Scope, place: _Place) -> str | None:
        place = place.inside(node.kind)._replace(stdin=None)
        for index, value in enumerate(values or [f"{UNKNOWN}${name}"]):
            together = self._steps > _UNROLL_UNTIL
            scope.variables[name] = NEXT_ITEM.join(values[index:] or [value]) if together else value
            self._sequence(node.body, scope, place)
            if together:
                break
        return None

    def _simple(
        self, node: Node, redirects: list[tuple[str, str]], expander: Expander, scope: Scope, place: _Place
    ) -> str | None:
        assigned, words = _assignments_and_words(node.words, expander)
        if words:
            scope.run_builtin(words)
        else:
            scope.variables.update(assigned)
        command = Command(
            words=tuple(map(_shown, words)),
            variables={name: _shown(value) for name, value in (scope.environment() | assigned).items()},
            redirects=tuple((operator, _shown(target)) for operator, target in redirects),
            folder=scope.folder,
            joiner=place.joiner,
            within=place.within,
            stdin=place.stdin,
            exact=not any(UNKNOWN in word for word in words),
        )
        name = "".join(command.words[:1])
        if name in scope.functions and name not in place.within:
            return self._call(name, scope.called_with(words[1:], command.variables), scope, place)
        if name in scope.aliases and name not in place.within:
            inner = scope.called_with(words[1:], command.variables)
            return self._text(f'{scope.aliases[name]} "$@"', inner, place.inside(name))
        return self._dispatch(command, scope)

    def _call(self, name: str, inner: Scope, scope: Scope, place: _Place) -> str | None:
        output = self._sequence(scope.functions[name], inner, place.inside(name))
        scope.move_to(inner.folder)
        return output

    def _dispatch(self, command: Command, scope: Scope) -> str | None:
        command = peel(command)
        self._step(arguments=len(command.words))
        hold(len(command.within), 2 * MAX_DEPTH, "levels of nesting")
        place = _Place(command.joiner, command.within).inside(command.program)
        if command.program == "eval":
            return _if_exact(command, self._text(" ".join(command.arguments), scope, place))
        if command.program == "xargs":
            return _concatenated([self._dispatch(run, scope) for run in xargs_runs(command)])
        if script := inline_script(command) or self._script_on_disk(command):
            inner = scope.called_with(script[1], command.variables)
            inner.move_to(command.folder)
            return _if_exact(command, self._text(script[0], inner, place))
        output = self._machine.run(command)
        before = scope.folder
        scope.change_folder(command)
        if (
            scope.folder != before
            and command.joiner == ";"
            and command.exact
            and self._machine.is_missing(scope.folder)
        ):
            scope.move_to(before)  # and what follows runs all the same
        return output

    def _script_on_disk(self, command: Command) -> tuple[str, list[str]] | None:
        file = script_file(command)
        text = file and self._machine.script(_path(command.folder, file[0]))
        return (text, file[1]) if file and text else None


def _if_exact(command: Command, output: str | None) -> str | None:
    return output if command.exact else None


def _assignments_and_words(words: Sequence[Word], expander: Expander) -> tuple[dict[str, str], list[str]]:
    assigned: dict[str, str] = {}
    arguments: list[str] = []
    for word in words:
        pair = assignment(word) if not arguments or arguments[0] in DECLARATIONS else None
        if pair and arguments:
            arguments.append(f"{pair[0]}={expander.text(pair[1])}")
        elif pair:
            assigned[pair[0]] = expander.text(pair[1])
        else:
            arguments += expander.arguments([word])
    return assigned, arguments


def _variable_read_by(condition: Node) -> str:
    """The `name` of `while read name`."""
    texts = [source_of(word) for node in condition.body[:1] for word in node.words]
    return texts[-1] if "read" in texts else ""


def _target(operator: str, word: Word, expander: Expander) -> str:
    return expander.text(word) if "<<" in operator else " ".join(expander.arguments([word]))


def _concatenated(outputs: list[str | None]) -> str | None:
    known = [output for output in outputs if output is not None]
    return "".join(known) if len(known) == len(outputs) and sum(map(len, known)) <= MAX_CHARACTERS else None


def _shown(text: str) -> str:
    return text.replace(UNKNOWN, "").replace(NEXT_ITEM, " ")


def _path(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, _shown(name)))
