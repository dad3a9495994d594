"""Finds the command inside a program that only runs another, such as `sudo`, `bash -c` or `xargs`."""

import re
from collections.abc import Callable

from interlock.model.paths import resolve
from interlock.shell.command import Command, Options, program_name
from interlock.shell.lexer import MAX_DEPTH, check_limit

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
POWERSHELLS = ("pwsh", "powershell")
_POWERSHELL_VALUED = r"-(ex\w*|ep|w\w*|o\w*|inp\w*|if|v\w*|config\w*|settings\w*|psc\w*)"

_UV = "-p -w --python --with --from --project --directory --extra --group --package --env-file --index --only-group"
_CONDA = "-n -p --name --prefix --cwd"
# Each wrapper's options that take a value.
_WRAPPERS = {
    "arch": "-e -d --arch",
    "builtin": "",
    "bundle exec": "",
    "bunx": "-p --package",
    "busybox": "",
    "caffeinate": "-t -w",
    "chronic": "",
    "command": "",
    "conda run": _CONDA,
    "cross-env": "",
    "direnv exec": "",
    "doas": "-u -C",
    "env": "-u -C -P -S --unset --chdir --split-string",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "gtimeout": "-k -s --kill-after --signal",
    "hatch run": "",
    "ionice": "-c -n",
    "micromamba run": _CONDA,
    "nice": "-n --adjustment",
    "nocorrect": "",
    "noglob": "",
    "nohup": "",
    "npm exec": "-p -w --package --workspace",
    "npx": "-p --package",
    "pdm run": "-p",
    "pipenv run": "",
    "pipx run": "--spec --python",
    "pnpm dlx": "--package",
    "pnpm exec": "",
    "poetry run": "",
    "repeat": "",
    "sandbox-exec": "-f -n -p",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "taskset": "",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "unbuffer": "",
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "wsl": "-d -u --distribution --user --cd",
    "xcrun": "--sdk --toolchain",
    "xvfb-run": "-n -s -e -f --server-args",
    "yarn dlx": "-p",
    "yarn exec": "",
}
_TAKE_AN_OPERAND_FIRST = ("direnv exec", "flock", "gtimeout", "repeat", "taskset", "timeout")
_APPLE_OPTIONS = ("-arch", "-arm64", "-arm64e", "-x86_64", "-sdk", "-toolchain", "-find", "-run", "-log")
_FOLDER_OPTIONS = ("-C", "-D", "--chdir", "--directory", "--cwd")


def unwrap(command: Command) -> Command:
    """Return the command that is left when every wrapper is removed. `python -m pytest` is `pytest`."""
    depth = 0
    while inner := _module(command) or _wrapped(command):
        command, depth = inner, depth + 1
        check_limit(depth, MAX_DEPTH, "levels of nesting")
    return command


def _module(command: Command) -> Command | None:
    if command.program not in ("python", "pypy", "py"):
        return None
    for index, word in enumerate(command.arguments, 1):
        if word.startswith("-m"):
            words = tuple(filter(None, [word[2:]])) + command.words[index + 1 :]
            return command._replace(words=words, within=(*command.within, "python"))
        if word == "-c" or not (word.startswith("-") or command.words[index - 1] in ("-W", "-X")):
            break
    return None


def _wrapped(command: Command) -> Command | None:
    names = (" ".join((command.program, *command.words[1:length])) for length in (1, 2, 3))
    name = next((name for name in names if name in _WRAPPERS), None)
    if name is None:
        return None
    arguments = command.words[len(name.split()) :]
    if name in ("arch", "xcrun"):  # their long options have one dash
        arguments = tuple(f"-{word}" if word in _APPLE_OPTIONS else word for word in arguments)
    options = Options(arguments, _WRAPPERS[name], in_order=True)
    if (name == "command" and options.has("-v", "-V")) or (name == "xcrun" and options.has("-f", "--find")):
        return None
    words = options.value("-S", "--split-string").split() + options.operands[name in _TAKE_AN_OPERAND_FIRST :]
    count = next((index for index, word in enumerate(words) if "=" not in word and word != "-"), len(words))
    if count == len(words):
        return None
    unset = options.values("-u", "--unset") if name == "env" else []
    variables = {key: value for key, value in command.variables.items() if key not in unset}
    return command._replace(
        words=("sh", *words[count:]) if words[count] == "-c" else tuple(words[count:]),  # `flock FILE -c LINE`
        variables=variables | dict(word.partition("=")[::2] for word in words[:count]),
        folder=resolve(command.folder, options.value(*_FOLDER_OPTIONS)),
        within=(*command.within, name),
    )


def inline_script(command: Command) -> tuple[str, list[str]] | None:
    """Return the shell text that a command runs, from an argument or its input, and that text's own arguments."""
    program, arguments = command.program, command.arguments
    if program in SHELLS:
        options = _shell_options(command)
        if options.has("-c"):
            return None if options.has("-n") else ("".join(options.operands[:1]), options.operands[2:])
        reads_input = options.has("-s") or not options.operands
        return (command.stdin, options.operands) if command.stdin and reads_input and not options.has("-n") else None
    if program == "cmd":
        from interlock.shell.cmd import cmd_as_sh

        return cmd_as_sh(arguments), []
    inner = Options(arguments, "-c -t --command", in_order=True).operands[1:] if program == "script" else []
    if inner and not inner[0].startswith("-"):  # BSD's: `script FILE COMMAND…`
        return '"$@"', inner
    if program in ("su", "script"):
        return Options(arguments, "-c --command").value("-c", "--command"), []
    if program == "parallel":
        return _parallel_script(command), []
    if program == "watch":
        return " ".join(Options(arguments, "-n --interval", in_order=True).operands), []
    return ("".join(arguments[:1]), []) if program == "trap" else None


def _parallel_script(command: Command) -> str:
    """Return the lines that GNU `parallel` gives to a shell. Unknown input stands in them as a substitution."""
    options = Options(command.arguments, "-j -P -n -N -I -S --jobs --halt --joblog --timeout", in_order=True)
    words = options.operands
    end = words.index(":::") if ":::" in words else len(words)
    template, marker = " ".join(words[:end]), options.value("-I") or "{}"
    items = [word for word in words[end:] if word != ":::"] or (command.stdin or "").replace("\0", "\n").splitlines()
    if options.has("--dry-run"):
        return ""
    if not template:
        return "\n".join(items)
    quoted = ["'" + item.replace("'", "'\\''") + "'" for item in items]
    unknown = ['"$(unknown)"'] if command.stdin is None else []
    template = template if marker in template else f"{template} {marker}"
    return "\n".join(template.replace(marker, item) for item in quoted or unknown)


def powershell_script(command: Command, read_script: Callable[[str], str | None]) -> str | None:
    """Return the PowerShell text that a command runs: from its arguments, its input, or a file that is followed."""
    if command.program.endswith(".ps1"):
        return read_script(resolve(command.folder, command.words[0]))
    if command.program not in POWERSHELLS:
        return None
    words = iter(command.arguments)
    for word in words:
        option = re.sub("^(--|/(?=[a-zA-Z]+$))", "-", word.lower())
        if len(option) > 1 and "-command".startswith(option):
            text = " ".join(words)
            return command.stdin if text == "-" else text
        if option == "-ec" or (len(option) > 1 and "-encodedcommand".startswith(option)):
            return _decoded(next(words, ""))
        if re.fullmatch(_POWERSHELL_VALUED, option):
            next(words, "")
        elif option.endswith(".ps1"):
            return read_script(resolve(command.folder, word.replace("\\", "/")))
        elif not option.startswith("-"):  # Windows PowerShell takes a command with no option
            return " ".join([word, *words])
    return command.stdin


def _decoded(text: str) -> str | None:
    import binascii

    try:
        return binascii.a2b_base64(text).decode("utf-16-le")
    except ValueError:  # PowerShell refuses it too
        return None


def script_file(command: Command) -> tuple[str, list[str]] | None:
    """Return the shell script that a command may run, and that script's arguments."""
    words = list(command.words)
    if command.program in (*SHELLS, "source", "."):
        options = _shell_options(command)
        words = [] if options.has("-n") else options.operands
    elif "/" not in "".join(words[:1]):
        return None
    return (words[0], words[1:]) if words else None


def _shell_options(command: Command) -> Options:
    arguments = ["-o" if word == "+o" else word for word in command.arguments]
    return Options(arguments, "-o -O --rcfile", in_order=True)


def xargs_runs(command: Command) -> list[Command]:
    """Return the commands that `xargs` runs. Unknown input stands in them as `$(…)`."""
    options = Options(command.arguments, "-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter", "-i", True)
    template = options.operands or ["echo"]
    marker = options.value("-I", "-J", "-i", "--replace") or ("{}" if options.has("-i", "--replace") else "")
    if command.stdin is None or options.has("-a"):
        command, items = command._replace(exact=False), ["$(…)"]
    elif marker or options.has("-0", "-d", "--null", "--delimiter"):
        items = [item for item in command.stdin.replace("\0", "\n").split("\n") if item]
    else:
        items = command.stdin.split()
    command = command._replace(within=(*command.within, "xargs"), stdin=None)
    runs = fill_in(template, marker, items) if marker else [(*template, *items)] * bool(items)
    return [command._replace(words=words) for words in runs]


def fill_in(template: list[str], marker: str, items: list[str]) -> list[tuple[str, ...]]:
    """Return a command for each item. Past the first few hundred, one command takes all the rest."""
    runs = [tuple(word.replace(marker, item) for word in template) for item in items[:200]]
    if (rest := items[200:]) and program_name(template[0]) not in SHELLS:
        runs.append(
            tuple(word.replace(marker, item) for word in template for item in (rest if marker in word else [""]))
        )
    return runs
