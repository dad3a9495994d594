"""Works out whether a command destroys data, through containers, package scripts and the input of database clients."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product

from interlock.codebase.checkout import is_within
from interlock.model.text import decode
from interlock.rules.shell.data import table
from interlock.rules.shell.data.statements import Erasure, flushes_redis, mongo_erasures, sql_erasures
from interlock.rules.shell.data.throwaway import is_throwaway, is_throwaway_table
from interlock.rules.shell.patterns import end_of_operands, has_option
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell import parse
from interlock.shell.command import Command, Options
from interlock.shell.cues import PACKAGE_MANAGERS, is_everyday_script
from interlock.shell.lexer import MAX_DEPTH, MAX_STEPS, check_limit

_ONLY_SHOWS = (
    r"--?help|-\?|--dry-?run(?!=(?:false|none)$)(?:=.*)?|--dryRun|--pretend|--preview-only"
    r"|--generate-cli-skeleton|--version"
)
_SAYS_NOTHING_OF_THE_TARGET = ("-U", "-u", "-o", "-L", "--user", "--username", "--password", "--output", "--log-file")
_CHOOSES_A_PROJECT = ("-f", "-C", "-chdir", "--file", "--cwd", "--project-directory")
_LOCAL_FILE = r"(?:/|\$\{?TMPDIR|\$\(mktemp).*|.*\.(?:dump|backup|archive|tar|gz)"
_SELECTS_A_TARGET = (
    r"(?:\w*_)?(?:ENV|ENVIRONMENT|STAGE|WORKSPACE|PROFILE|DB)"
    r"|\w*(?:DATABASE|DB_NAME|DATABASE_UR[LI]|DB_UR[LI]|HOST|SETTINGS_MODULE|PROJECT_NAME|COMPOSE_FILE)"
)
_PLACE_OPTIONS = "-h -p -n -a --host --port --namespace --context --kube-context --project --instance --app --zone"
_NAMED_OPTIONS = f"{_PLACE_OPTIONS} -U -u -o --username --user --region --timeout --maintenance-db"
_SCRIPT_OPTIONS = "-c -e -q -Q -cmd --command --execute --query --eval"
_FILE_OPTIONS = "-f -i -init --file"
_REDIS_OPTIONS = "-h -p -a -n -u -s -r -i -t --user --pass --cacert --cert --key --sni --pattern"
_MANAGER_OPTIONS = "-C -F --prefix --dir --cwd --filter --workspace"
_TASK_RUNNERS = ("make", "just", "task", "composer", "turbo", "nx")
_DB, _ERASE = "(?:db|database)", "(?:reset|drop|wipe|nuke|destroy)"
_NAMED_AS_ERASING = rf"(?:.*[:_-])?(?:{_DB}[:_-]?{_ERASE}|{_ERASE}[:_-]?{_DB})(?:[:_-].*)?"

Scope = tuple[str, ...]
"""Words that say where a command acts: a container, a host, a script's name, `RAILS_ENV=test`."""


class DestructionFinder:
    """Judges the commands of one line, in order. What the line itself creates, it may destroy."""

    def __init__(self, repo: SimulatedRepo) -> None:
        self._repo = repo
        self._created: set[str] = set()
        self._following: list[str] = []
        self._steps = 0
        self._piped: dict[int, str | None] = {}
        """What the last command wrote into a pipe, as written. Text that holds a variable is otherwise unknown."""

    def check(self, command: Command) -> None:
        """Record what a command destroys."""
        command = command._replace(stdin=command.stdin or _here_text(command) or self._piped.get(_level(command)))
        printed = " ".join(word for word in command.arguments if word not in ("-e", "-n")).replace("\\n", "\n")
        output = {"echo": printed, "printf": printed, "cat": command.stdin}.get(command.program)
        self._piped[_level(command)] = output if command.joiner == "|" else None
        for does in dict.fromkeys(self._find(command, ())):
            self._repo.report_destruction(does)

    def _find(self, command: Command, scope: Scope) -> Iterator[str]:
        """Yield what the command does, for each thing that it destroys and that is not plainly throw-away."""
        self._steps += 1
        check_limit(self._steps, MAX_STEPS, "steps")
        scope += tuple(f"{name}={value}" for name, value in _selecting_variables(command))
        self._note_created(command)
        if launched := _launched(command):
            yield from self._in_line(launched[0], command, (*scope, *launched[1]))
        elif _only_shows(command):
            return
        elif command.program in PACKAGE_MANAGERS:
            yield from self._in_package_script(command, scope)
        elif command.program in _TASK_RUNNERS:
            options = Options(command.arguments)
            yield from self._by_name([] if options.has("-n") else options.operands, (*scope, *command.arguments))
        else:
            modeless = tuple(word for word in scope if not re.match(r"\w*ENV=", word))
            yield from self._in_table(command, modeless if command.program in table.IGNORE_THE_MODE else scope)
            if self._client_erases(command, modeless):
                yield table.DATABASE

    def _note_created(self, command: Command) -> None:
        options = Options(command.arguments, f"{_NAMED_OPTIONS} -T --name")
        hides_errors = any(operator in ("2>", "&>", "2>&") for operator, _ in command.redirects)
        if command.joiner == "||" or options.has("--if-not-exists") or (hides_errors and command.joiner != "&&"):
            return  # the line allows that it is there already
        if command.program == "createdb" or "create" in options.operands[:3]:
            self._created.update(options.operands[-1:])
        if "run" in options.operands[:1] or "create" in options.operands[:3]:
            self._created.update(options.values("--name"))

    def _is_throwaway(self, words: Sequence[str]) -> bool:
        root = self._repo.checkout.repository.root  # its own path says nothing of what is in it
        texts = [re.sub(r"://[^/@]*@", "://", re.sub(r"^[A-Z_]+=", "", word).replace(root, "")) for word in words]
        return is_throwaway(texts) or not self._created.isdisjoint(words)

    def _are_throwaway(self, names: Sequence[str], scope: Sequence[str]) -> bool:
        return self._is_throwaway(scope) or (bool(names) and all(self._is_throwaway([name]) for name in names))

    def _in_line(self, line: str, outer: Command, scope: Scope) -> Iterator[str]:
        if line in self._following:
            return
        self._following.append(line)
        check_limit(len(self._following), MAX_DEPTH, "levels of nesting")
        for inner in parse(line):
            folder = posixpath.normpath(posixpath.join(outer.folder, inner.folder))
            files = [target for operator, target in inner.redirects if operator == "<"]
            read = "".join(self._read(folder, name) for name in files)
            stdin = inner.stdin or _here_text(inner) or read or outer.stdin
            yield from self._find(inner._replace(folder=folder, stdin=stdin), scope)
        self._following.pop()

    def _read(self, folder: str, name: str) -> str:
        return decode(self._repo.disk.last_known(self._repo.disk.locate(folder, name, follow=True)) or b"")

    def _in_table(self, command: Command, scope: Scope) -> Iterator[str]:
        for does, pattern in _patterns_of(command.program):
            end = _match(pattern, command)
            if end is None:
                continue
            if pattern.endswith("NAMES"):
                names = Options(command.arguments[end:], _NAMED_OPTIONS).operands
                places = _targets(Options(command.arguments, _NAMED_OPTIONS).values(*_PLACE_OPTIONS.split()))
                if command.arguments[end:] and not self._are_throwaway(names, (*scope, *places)):
                    yield does
            else:
                here = [self._folder_name(command.folder)] if pattern.endswith("HERE") else []
                if not self._is_throwaway((*scope, *here, *_targets(command.arguments))):
                    yield does

    def _folder_name(self, folder: str) -> str:
        checkout = self._repo.checkout
        if is_within(folder, checkout.repository.root):
            return folder
        return "tmp" if checkout.is_temporary(folder) else posixpath.basename(folder)

    def _in_package_script(self, command: Command, scope: Scope) -> Iterator[str]:
        valued = _MANAGER_OPTIONS + " -w" * (command.program == "npm")
        words = Options(command.arguments, valued, in_order=True).operands
        is_elsewhere = words[:1] == ["workspace"]
        words = words[2:] if is_elsewhere else words
        if words[:1] in (["run"], ["run-script"], ["exec"], ["dlx"], ["x"]):
            words = Options(words[1:], valued, in_order=True).operands
        elif command.program == "npm":
            return
        if not words or is_everyday_script(name := words[0]):
            return
        options = Options(command.arguments, valued)
        folder = self._repo.disk.locate(command.folder, options.value("-C", "--prefix", "--dir", "--cwd"))
        is_elsewhere |= options.has("-F", "--filter", "--workspace") or (command.program == "npm" and options.has("-w"))
        folder, scripts = (folder, {}) if is_elsewhere else self._scripts_at(folder)
        arguments = [word for word in words[1:] if word != "--"]
        if name in scripts:
            lines = [scripts.get(f"pre{name}"), f"{scripts[name]} {_as_line(arguments)}", scripts.get(f"post{name}")]
            for line in filter(None, lines):
                yield from self._in_line(line, command._replace(folder=folder), (*scope, name))
        else:
            yield from self._by_name([name], (*scope, name))
            yield from self._in_line(_as_line([name, *arguments]), command, scope)

    def _scripts_at(self, folder: str) -> tuple[str, dict[str, str]]:
        """Return the nearest package's directory and scripts. A manifest that is not JSON has none that can run."""
        while folder != "/" and not self._repo.disk.file(f"{folder}/package.json"):
            folder = posixpath.dirname(folder) or "/"
        try:
            scripts = json.loads(self._read(folder, "package.json"))["scripts"].items()
        except (ValueError, LookupError, TypeError, AttributeError):
            return folder, {}
        return folder, {name: line for name, line in scripts if isinstance(line, str)}

    def _by_name(self, tasks: list[str], scope: Scope) -> Iterator[str]:
        """Judge tasks whose text is out of reach by their names, such as `db:reset`."""
        if any(re.fullmatch(_NAMED_AS_ERASING, task) for task in tasks) and not self._is_throwaway(scope):
            yield table.DATABASE

    def _client_erases(self, command: Command, scope: Scope) -> bool:
        program = command.program
        if program in table.REDIS_CLIENTS:
            options = Options(command.arguments, _REDIS_OPTIONS)
            operands = options.operands[2:] if options.has("--cluster") else options.operands
            is_flushed = flushes_redis(operands, command.stdin or "")
            return is_flushed and not self._is_throwaway((*scope, *options.values("-h", "-u", "-s")))
        if program not in table.MONGO_CLIENTS and all(_match(each, command) is None for each in table.SQL_CLIENTS):
            return False
        script, connection = self._script_and_connection(command)
        if program in table.MONGO_CLIENTS:
            erasures = list(mongo_erasures(script))
        else:
            erasures = sql_erasures(script, can_roll_back=program not in ("mysql", "mariadb", "mycli"))
        if erasures and program in table.FILE_DATABASES and self._holds_nothing(command, connection, script):
            return False
        hosts = Options(command.arguments, "-h --host").values("-h", "--host")
        places = (*scope, *_targets(hosts))
        connected = connection if program in table.FILE_DATABASES else _targets(connection)
        return not all(self._is_harmless(erasure, places, connected) for erasure in erasures)

    def _is_harmless(self, erasure: Erasure, scope: Scope, connected: list[str]) -> bool:
        if erasure.database == "":
            return self._are_throwaway(erasure.names, scope)
        database = connected if erasure.database is None else [erasure.database]
        are_scratch = bool(erasure.names) and all(map(is_throwaway_table, erasure.names))
        return are_scratch or self._is_throwaway((*scope, *database))

    def _script_and_connection(self, command: Command) -> tuple[str, list[str]]:
        """Return all that a client is told to run, from arguments, files and input; and its other arguments."""
        scripts, files, connection = [], [], []
        for previous, word in zip(("", *command.arguments), command.arguments, strict=False):
            option, value = _split_option(word)
            given = value if option else word
            is_a_file = given and (option or previous) in _FILE_OPTIONS.split()
            is_a_sentence = " " in given and "=" not in given.partition(" ")[0]  # unlike `host=db user=app`
            if given and not is_a_file and ((option or previous) in _SCRIPT_OPTIONS.split() or is_a_sentence):
                scripts.append(given)
            elif is_a_file or given.endswith((".sql", ".js")):
                files.append(given)
            else:
                connection.append(word)
        scripts.append(command.stdin or "")
        files += re.findall(r"(?m)^\s*(?:\\i|\.read|source) +([^\s;]+)", "\n".join(scripts))
        return "\n;".join([*scripts, *(self._read(command.folder, name) for name in files)]), connection

    def _holds_nothing(self, command: Command, connection: list[str], script: str) -> bool:
        """Return whether a database file is in memory, the agent's own, or only now being set up."""
        name = next((word for word in connection if not word.startswith("-")), ":memory:")
        path = self._repo.disk.locate(command.folder, name, follow=True)
        file = self._repo.disk.file(path)
        if file is None:
            return name == ":memory:" or re.search(r"(?i)\bcreate\s+table\b", script) is not None
        is_a_copy = file.source != path and (not file.source or self._repo.disk.exists(file.source))
        return is_a_copy or self._repo.checkout.is_new(path)


def _here_text(command: Command) -> str:
    return "".join(text for operator, text in command.redirects if operator in ("<<", "<<<"))


def _level(command: Command) -> int:
    return command.within.count("$()")


@cache
def _patterns_of(program: str) -> list[tuple[str, str]]:
    rows = ((does, pattern) for does, patterns in table.PATTERNS.items() for pattern in patterns)
    return [(does, pattern) for does, pattern in rows if program in pattern.split()[0].split("|")]


def _match(pattern: str, command: Command) -> int | None:
    """Return the position among the arguments after a pattern's operands, or None if the command does not match."""
    programs, *words = (word.split("|") for word in pattern.split() if word not in ("NAMES", "HERE"))
    arguments = command.arguments
    if command.program not in programs:
        return None
    given = [word for word in arguments if not word.endswith("=false")]
    if not all(any(has_option(given, option) for option in word) for word in words if word[0].startswith("-")):
        return None
    operands = [word for word in words if not word[0].startswith("-")]
    if ["..."] in operands:
        if not any(fnmatchcase(word, wanted) for word in arguments for wanted in operands[-1]):
            return None
        operands = operands[:-2]
    ends = (end_of_operands(arguments, choice) for choice in product(*operands))
    return next((end for end in ends if end is not None), None)


def _launched(command: Command) -> tuple[str, list[str]] | None:
    """Return the line that a launcher such as `docker exec` runs, and the words that say where."""
    for pattern, (valued, skipped) in table.LAUNCHERS.items():
        if (end := _match(pattern, command)) is None or _patterns_match(command):
            continue
        words = list(command.arguments[end:])
        for _ in range(skipped):
            words = Options(words, valued, in_order=True).operands[1:]
        words = Options(words, valued, in_order=True).operands
        if words:
            is_a_line = command.program == "ssh" or (len(words) == 1 and " " in words[0])
            return " ".join(words) if is_a_line else _as_line(words), _targets(command.arguments[: -len(words)])
    return None


def _patterns_match(command: Command) -> bool:
    return any(_match(pattern, command) is not None for _, pattern in _patterns_of(command.program))


def _as_line(words: Sequence[str]) -> str:
    return " ".join(
        word if re.fullmatch(r"[\w=./:-]+", word) else "'" + word.replace("'", "'\\''") + "'" for word in words
    )


def _selecting_variables(command: Command) -> list[tuple[str, str]]:
    return [(name, value) for name, value in command.variables.items() if re.fullmatch(_SELECTS_A_TARGET, name)]


def _only_shows(command: Command) -> bool:
    """Return whether a command asks for help or a dry run. With a value, `-h` is a host."""
    arguments = command.arguments
    if any(_match(pattern, command) is not None for pattern in table.DRY_RUNS):
        return True
    asks_for_help = "help" in (*arguments[:1], *arguments[-1:]) or "-h" in arguments[-1:]
    return asks_for_help or any(re.fullmatch(_ONLY_SHOWS, word) for word in arguments)


def _split_option(word: str) -> tuple[str, str]:
    """Return an option and the value that is written in the same word. An operand is no option."""
    if not word.startswith("-"):
        return "", ""
    if word.startswith("--") or re.fullmatch(r"(?s)-[a-z-]{3,}=.*", word):
        return word.partition("=")[::2]
    return (word[:2], word[2:]) if " " in word else (word, "")


def _targets(arguments: Sequence[str]) -> list[str]:
    """Return the operands and the options' values, apart from logins and the files that are only read."""
    targets = []
    for previous, word in zip(("", *arguments), arguments, strict=False):
        option, value = _split_option(word)
        given, named_by = (value, option) if option else (word, previous)
        is_an_input = re.fullmatch(_LOCAL_FILE, given) and named_by not in _CHOOSES_A_PROJECT
        is_a_login = re.match(r"\w*(?:PASS|USER)\w*=|CI=", word)
        if not (is_an_input or is_a_login or named_by in _SAYS_NOTHING_OF_THE_TARGET):
            targets.append(given)
    return targets
