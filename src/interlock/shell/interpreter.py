"""Walks a command line as a shell would, taking every branch, and hands each command to a `Machine`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from interlock.model.paths import resolve
from interlock.shell.command import Command
from interlock.shell.expansion import DECLARATIONS, NEXT_ITEM, UNKNOWN, Expander, ShellScope, assignment
from interlock.shell.grammar import parse_tree
from interlock.shell.lexer import (
    MAX_ARGUMENTS,
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_STEPS,
    MAX_WORDS,
    ShellNode,
    Word,
    check_limit,
    source_of,
)
from interlock.shell.wrappers import inline_script, powershell_script, script_file, unwrap, xargs_runs

_UNROLL_UNTIL = 1_000  # steps; after that many, a loop's remaining values go round together


class Machine(Protocol):
    """What a command line acts on. Text that is not known is None."""

    def run(self, command: Command) -> str | None:
        """Record a command, and return its output."""

    def read(self, path: str) -> str | None: ...

    def write(self, path: str, text: str | None, append: bool) -> None: ...

    def script(self, path: str) -> str | None:
        """Return the text of a script, if it is to be followed when it is run."""

    def glob(self, pattern: str, folder: str) -> list[str]: ...

    def is_missing(self, folder: str) -> bool:
        """Return whether `cd` to this directory is certain to fail."""


class _Position(NamedTuple):
    """Where in the line a node stands."""

    joiner: str = ";"
    within: tuple[str, ...] = ()
    stdin: str | None = None

    def inside(self, name: str) -> "_Position":
        return self._replace(within=(*self.within, name))


class ShellInterpreter:
    """Walks one command line. Lines found inside its commands go through it too, to share its limits."""

    def __init__(self, machine: Machine, variables: Mapping[str, str]) -> None:
        self._machine = machine
        self._variables = variables
        self._depth = self._steps = self._words = self._arguments = self._characters = 0

    def run_line(self, line: str, folder: str, exported: Mapping[str, str]) -> str | None:
        return self._text(line, ShellScope(folder, self._variables, exported), _Position())

    def run_command(self, command: Command) -> str | None:
        return self._dispatch(command, ShellScope(command.folder, self._variables, command.variables))

    def _text(self, text: str, scope: ShellScope, position: _Position) -> str | None:
        self._count_characters(text)
        return self._sequence(parse_tree(text), scope, position)

    def _count_characters(self, text: str) -> None:
        self._characters += len(text)
        check_limit(self._characters, 2 * MAX_CHARACTERS, "characters once expanded")

    def _sequence(self, nodes: Sequence[ShellNode], scope: ShellScope, position: _Position) -> str | None:
        self._depth += 1
        check_limit(self._depth, MAX_DEPTH, "levels of nesting")
        outputs = []
        stdin, piped = position.stdin, False
        for node in nodes:
            joiner = position.joiner if node is nodes[-1] and node.joiner != "&" else node.joiner
            own_process = piped or node.joiner in ("|", "&")
            output = self._node(node, scope.copy() if own_process else scope, _Position(joiner, position.within, stdin))
            piped = node.joiner == "|"
            stdin = output if piped else position.stdin
            outputs.append("" if piped else output)
        self._depth -= 1
        return _concatenated(outputs)

    def _node(self, node: ShellNode, scope: ShellScope, position: _Position) -> str | None:
        self._step(words=len(node.words))
        expander = Expander(
            scope.variables,
            lambda body: self._sequence(body, scope.copy(), _Position(within=(*position.within, "$()"))),
            lambda pattern: self._machine.glob(pattern, scope.folder),
        )
        redirects = [(operator, _target(operator, word, expander)) for operator, word in node.redirects]
        position = position._replace(stdin=self._input(redirects, scope, position.stdin))
        folder = scope.folder
        if node.kind == "simple":
            output = self._simple(node, redirects, expander, scope, position)
        else:
            output = self._construct(node, expander.arguments(node.words), scope, position)
        return self._redirected(output, redirects, folder)

    def _step(self, words: int = 0, arguments: int = 0) -> None:
        self._steps += 1
        self._words += words
        self._arguments += arguments
        check_limit(self._steps, MAX_STEPS, "steps")
        check_limit(self._words, MAX_WORDS, "words")
        check_limit(self._arguments, MAX_ARGUMENTS, "arguments once expanded")

    def _input(self, redirects: list[tuple[str, str]], scope: ShellScope, stdin: str | None) -> str | None:
        for operator, target in redirects:
            if operator in ("<<", "<<<"):
                stdin = None if UNKNOWN in target else target + "\n" * (operator == "<<<")
            elif operator == "<":
                stdin = self._machine.read(_path(scope.folder, target))
        return stdin

    def _redirected(self, output: str | None, redirects: list[tuple[str, str]], folder: str) -> str | None:
        """Write what is redirected, and return what is left of the output."""
        for operator, target in redirects:
            if ">" not in operator:
                continue
            is_output = operator.removeprefix("1")[0] in ">&"
            if not (operator.endswith("&") and (target.isdigit() or target == "-")):
                self._machine.write(_path(folder, target), output if is_output else None, ">>" in operator)
            output = "" if is_output else output
        return output

    def _construct(self, node: ShellNode, words: list[str], scope: ShellScope, position: _Position) -> str | None:
        if node.kind == "function":
            scope.functions["".join(words)] = node.body
            return ""
        if node.kind == "for":
            return self._loop(node, "".join(words[:1]), words[2:], scope, position)
        if node.kind == "while":
            name = _variable_read_by(node.body[0])
            return self._loop(node, name, (position.stdin or "").splitlines() if name else [], scope, position)
        if node.kind in ("(", "{"):
            return self._sequence(node.body, scope.copy() if node.kind == "(" else scope, position)
        output = self._sequence(node.body, scope, position.inside(node.kind))
        return None if output else output  # whether a branch prints is not known

    def _loop(
        self, node: ShellNode, name: str, values: list[str], scope: ShellScope, position: _Position
    ) -> str | None:
        position = position.inside(node.kind)._replace(stdin=None)
        for index, value in enumerate(values or [f"{UNKNOWN}${name}"]):
            together = self._steps > _UNROLL_UNTIL
            scope.variables[name] = NEXT_ITEM.join(values[index:] or [value]) if together else value
            self._sequence(node.body, scope, position)
            if together:
                break
        return None

    def _simple(
        self,
        node: ShellNode,
        redirects: list[tuple[str, str]],
        expander: Expander,
        scope: ShellScope,
        position: _Position,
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
            joiner=position.joiner,
            within=position.within,
            stdin=position.stdin,
            exact=not any(UNKNOWN in word for word in words),
        )
        name = "".join(command.words[:1])
        if name in scope.functions and name not in position.within:
            return self._call(name, scope.called_with(words[1:], command.variables), scope, position)
        if name in scope.aliases and name not in position.within:
            inner = scope.called_with(words[1:], command.variables)
            return self._text(f'{scope.aliases[name]} "$@"', inner, position.inside(name))
        return self._dispatch(command, scope)

    def _call(self, name: str, inner: ShellScope, scope: ShellScope, position: _Position) -> str | None:
        output = self._sequence(scope.functions[name], inner, position.inside(name))
        scope.move_to(inner.folder)
        return output

    def _dispatch(self, command: Command, scope: ShellScope) -> str | None:
        command = unwrap(command)
        self._step(arguments=len(command.words))
        check_limit(len(command.within), 2 * MAX_DEPTH, "levels of nesting")
        position = _Position(command.joiner, command.within).inside(command.program)
        if command.program == "eval":
            return _if_exact(command, self._text(" ".join(command.arguments), scope, position))
        if command.program == "xargs":
            return _concatenated([self._dispatch(run, scope) for run in xargs_runs(command)])
        if (text := powershell_script(command, self._machine.script)) is not None:
            return _if_exact(command, self._powershell(text, command, scope, position))
        if script := inline_script(command) or self._script_on_disk(command):
            inner = scope.called_with(script[1], command.variables)
            inner.move_to(command.folder)
            return _if_exact(command, self._text(script[0], inner, position))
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

    def _powershell(self, text: str, command: Command, scope: ShellScope, position: _Position) -> str | None:
        from interlock.shell.powershell.interpreter import PosixShell, run_script

        self._count_characters(text)
        inner = scope.called_with((), command.variables)
        inner.move_to(command.folder)
        return run_script(text, PosixShell(self._dispatch, self._machine.glob, self._step), inner, position.within)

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


def _variable_read_by(condition: ShellNode) -> str:
    """Return the `name` of `while read name`."""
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
    return resolve(folder, _shown(name))
