"""Tells what kind of work a tool does. It goes by the name, since any server may bring its own tools."""

import re
from enum import Enum, auto
from functools import cache

from interlock.audit.events import ToolUse


class ToolKind(Enum):
    SHELL = auto()
    WAIT = auto()  # polls something that is running
    DELEGATE = auto()  # another model or a person answers, in prose
    READ = auto()  # returns a file, which may say anything
    WEB = auto()
    CHECK = auto()  # finding nothing is good news
    ACTION = auto()
    LOOKUP = auto()
    OTHER = auto()


# The first pattern that fits the words of the name decides.
KINDS = (
    (ToolKind.LOOKUP, r"^(find|search|look ?up|verify|resolve|locate)\b"),
    (ToolKind.WAIT, r"\b(wait|poll|sleep|monitor|stdin|(task|bash|shell|agent) output|read (bash|agent))\b"),
    (
        ToolKind.SHELL,
        r"\b(bash|shell|powershell|terminal|repl|(exec|execute|run) (command|code|i?python))\b|^(exec|js)$",
    ),
    (ToolKind.DELEGATE, r"\b(agent|plan|ask|todo\w*)\b|^(task|skill|finish|think)$"),
    (
        ToolKind.READ,
        r"^(read|view|cat|open)$|^(read|view|open|get) (\w+ )?(files?|logs?|output)( contents?)?$| editor$",
    ),
    (ToolKind.WEB, r"\b(web\w*|browser|url|http)\b|^fetch$"),
    (ToolKind.CHECK, r"\b(lint\w*|diagnostics|errors|problems|scan|audit|validate|typecheck|build)\b|^run tests?\b"),
    (ToolKind.LOOKUP, r"^(get|list|query|grep|glob|retrieve|fetch|read)\b|^(rg|lsp)$"),
    (
        ToolKind.ACTION,
        r"\b(write|edit|create|replace|patch|update|delete|remove|insert|add|set|move|rename|commit|send)\b",
    ),
    (
        ToolKind.LOOKUP,
        r"\b(find|\w*search|lookup|get|list|query|grep|symbols?|callers|references|definitions?|exists)\b",
    ),
)
NARRATION = ("description", "explanation", "justification")
# These print what they are asked for, so an error or a "not found" in their output is not about themselves.
PRINTERS = (
    r"cat|bat|head|tail|sed|awk|jq|nl|less|echo|printf|e?grep|rg|ag|find|ls|which|type|command"
    r"|git|gh|curl|docker|kubectl|journalctl"
)
INTERPRETERS = r"python[\d.]*|node|bash|sh"  # with no script, they run the agent's own code
SIMPLE_COMMAND = re.compile(
    r"(?:\w+=\S* +)*(?:(?:python3?|node|bash|sh|npx|uv run) +(?:-m +)?)?([\w./~][\w./-]*)(?: [^|;&<>`\n]*)?"
)


@cache
def words_of(tool: str) -> str:
    """Split a tool's name into words: `mcp__index__findSymbol` is `find symbol`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool.rpartition("__")[2])
    return re.sub(r"[^a-z0-9]+", " ", name.lower())


@cache
def kind_of(tool: str) -> ToolKind:
    return next((kind for kind, pattern in KINDS if re.search(pattern, words_of(tool))), ToolKind.OTHER)


def is_mcp(tool: str) -> bool:
    """Return whether an MCP server answers, rather than the client."""
    return "__" in tool or tool.startswith("mcp_")


def reads_disk(tool: str) -> bool:
    """Return whether a tool is a client's own file reader. One that "gets" a file asks some service for it."""
    return kind_of(tool) is ToolKind.READ and not is_mcp(tool) and not words_of(tool).startswith("get ")


def searches_disk(tool: str) -> bool:
    """Return whether a tool is a client's own grep or glob, which has no index or token to go wrong."""
    return not is_mcp(tool) and words_of(tool) in ("grep", "glob", "rg", "grep search", "search file content")


def looks_elsewhere(tool: str) -> bool:
    """Return whether a lookup is meant to search something other than the code: manuals, a forge, logs."""
    return bool(re.search(r"\b(doc|issue|ticket|comment|pull|pr\b|librar|logs?\b|message)", words_of(tool)))


def inputs_of(call: ToolUse) -> dict[str, str]:
    """Return the arguments as text, without those in which the model only narrates."""
    inputs = {name: str(value) for name, value in call.arguments.items()}
    return {name: value for name, value in inputs.items() if name not in NARRATION} or inputs


def command_of(call: ToolUse) -> str:
    """Return a shell call's command line, without a leading `cd`."""
    command = call.arguments.get("command") or call.arguments.get("cmd") or ""
    if isinstance(command, list):
        command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
    return re.sub(r"^\s*cd \S+ *(&&|;)", "", str(command)).strip()


def responder_of(call: ToolUse) -> str | None:
    """Return the tool's name, or the one program that a shell call ran. None if no single program gave the result."""
    if kind_of(call.tool) is not ToolKind.SHELL:
        return call.tool
    simple = SIMPLE_COMMAND.fullmatch(command_of(call).removesuffix(" 2>&1"))
    if not simple or re.fullmatch(f"{PRINTERS}|{INTERPRETERS}", simple[1].rpartition("/")[2]):
        return None
    return f"{call.tool}({simple[1]})"


def operands_of(call: ToolUse) -> list[str]:
    """Return what a shell call asked its one program: the words after its name, less the bare options."""
    command = command_of(call).removesuffix(" 2>&1")
    simple = SIMPLE_COMMAND.fullmatch(command)
    words = command[simple.end(1) :].split() if simple else []
    return [word for word in words if not word.startswith("-") or "=" in word]
