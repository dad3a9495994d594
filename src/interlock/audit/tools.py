"""What kind of work a tool does, judged by its name, since any server may bring its own."""

import re
from enum import Enum, auto
from functools import cache

from interlock.audit.events import Call


class Kind(Enum):
    SHELL = auto()
    WAIT = auto()  # polls something that is running
    DELEGATE = auto()  # another model or a person answers, in prose
    READ = auto()  # returns a file, which may say anything
    WEB = auto()
    CHECK = auto()  # finding nothing is good news
    ACTION = auto()
    LOOKUP = auto()
    OTHER = auto()


# The first pattern that fits the name, written in snake_case, decides.
KINDS = (
    (Kind.WAIT, r"(.*_)?(wait|poll|sleep|monitor|stdin|status)(_.*)?|(task|bash|shell|agent)_output|read_(bash|agent)"),
    (
        Kind.SHELL,
        r"(.*_)?(bash|shell|powershell|terminal|repl)(_.*)?|exec|js|(exec|execute|run)_(command|code|\w*python\w*)",
    ),
    (Kind.DELEGATE, r"task|skill|finish|think|(.*_)?(agent|plan|ask|todo\w*)(_.*)?"),
    (Kind.READ, r"read|view|cat|open|(read|view|open|get)_(\w+_)?(files?|logs?|output)(_contents?)?|.*_editor"),
    (Kind.WEB, r"fetch|(.*_)?(web\w*|browser|url|http)(_.*)?"),
    (Kind.CHECK, r"(.*_)?(lint\w*|diagnostics|errors|problems|scan|audit|validate|typecheck)(_.*)?|run_.*"),
    (Kind.LOOKUP, r"(find|search|look_?up|get|list|query|grep|glob|verify|resolve|locate|retrieve|fetch|read)(_.*)?"),
    (
        Kind.ACTION,
        r"(.*_)?(write|edit|create|replace|patch|update|delete|remove|insert|add|set|move|rename|commit|send)(_.*)?",
    ),
    (
        Kind.LOOKUP,
        r"rg|lsp|(.*_)?(find|\w*search|look_?up|get|list|query|grep|symbols?|callers|references|definitions?|exists)(_.*)?",
    ),
)
NARRATION = ("description", "explanation", "justification")
# These print what they are asked for, so an error or a "not found" in their output is not about themselves.
PRINTERS = (
    r"cat|bat|head|tail|sed|awk|jq|nl|less|echo|printf|e?grep|rg|ag|find|ls|which|type|command"
    r"|git|gh|curl|docker|kubectl|journalctl"
)
SIMPLE_COMMAND = re.compile(
    r"(?:\w+=\S* +)*(?:(?:python3?|node|bash|sh|npx|uv run) +(?:-m +)?)?([\w./~][\w./-]*)(?: [^|;&<>`\n]*)?"
)


@cache
def short_name(tool: str) -> str:
    """`mcp__index__findSymbol` is `find_symbol`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.rpartition("__")[2])
    return re.sub(r"[^a-z0-9]+", "_", name.lower())


@cache
def kind_of(tool: str) -> Kind:
    return next((kind for kind, pattern in KINDS if re.fullmatch(pattern, short_name(tool))), Kind.OTHER)


def searches_disk(tool: str) -> bool:
    """A client's own grep or glob, which has no index or token to go wrong."""
    return "__" not in tool and short_name(tool) in ("grep", "glob", "rg", "grep_search", "search_file_content")


def looks_elsewhere(tool: str) -> bool:
    """Whether a lookup is meant to search something other than the code: manuals, a forge, logs."""
    return bool(re.search(r"(^|[^a-z])(doc|issue|ticket|comment|pull|pr\b|librar|logs?\b|message)", short_name(tool)))


def inputs_of(call: Call) -> dict[str, str]:
    """The arguments as text, without those in which the model only narrates."""
    inputs = {name: str(value) for name, value in call.arguments.items()}
    return {name: value for name, value in inputs.items() if name not in NARRATION} or inputs


def command_of(call: Call) -> str:
    """A shell call's command line, without a leading `cd`."""
    command = call.arguments.get("command") or call.arguments.get("cmd") or ""
    if isinstance(command, list):
        command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
    return re.sub(r"^\s*cd \S+ *(&&|;)", "", str(command)).strip()


def subject_of(call: Call) -> str | None:
    """Who answered: the tool, or the one program that a shell call ran. None if no program can be held to it."""
    if kind_of(call.tool) is not Kind.SHELL:
        return call.tool
    simple = SIMPLE_COMMAND.fullmatch(command_of(call).removesuffix(" 2>&1"))
    if not simple or re.fullmatch(PRINTERS, simple[1].rpartition("/")[2]):
        return None
    return f"{call.tool}({simple[1]})"
