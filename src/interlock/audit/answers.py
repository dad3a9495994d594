"""Classifies a tool's result. Only a result that is as a whole an error or a miss counts as one."""

import json
import re
from enum import Enum, auto
from typing import Any

from interlock.audit.events import ToolUse
from interlock.audit.tools import ToolKind, kind_of, operands_of, reads_disk


class ResultKind(Enum):
    POSITIVE = auto()
    NEGATIVE = auto()  # nothing was found
    NO_SUCH_FILE = auto()  # the call named a path that is not there
    FAILED = auto()
    HIDDEN_ERROR = auto()  # a fault of the tool's own, returned as a success
    REFUSED = auto()  # a person, a hook or the client stopped the call, so the tool never answered


BRIEF = 600  # characters; a longer result has found something to say
REFUSAL = re.compile(
    r"user doesn't want|user (rejected|denied|cancell?ed)|(rejected|cancell?ed|aborted) by (the )?user|interrupted"
    r"|permission (for|to use)|requested permissions|requires approval|sibling tool call|\bhook\b|\bblocked\b"
    r"|InputValidationError",
    re.IGNORECASE,
)
NO_SUCH_FILE = re.compile(
    r"\b(file|path|directory)\b.{0,200}(does not exist|not found)|no such file or directory(?!.{0,12}spawn)",
    re.IGNORECASE,
)
MISS = re.compile(
    r"not[ _]found|\bno (\w+ ){0,3}(found|exists?|named|matching)\b|\bno (match(es)?|results?|hits|such)\b"
    r"|^no (definitions?|symbols?|callers|references|usages|occurrences|records|rows)\b|nothing (found|matche[ds])"
    r"|does(n't| not) exist|is not defined|(could|can|did)(n't| ?not) (be )?(find|found|locate)|unable to (find|locate)"
    r"|\b0 (results|matches|hits)\b|found 0\b|unknown (symbol|function|class|name)|^(none|null|false)$",
    re.IGNORECASE,
)
GOOD_NEWS = re.compile(
    r"\bno (\w+ )?(errors?|issues?|problems?|warnings?|conflicts?|changes|vulnerabilit)", re.IGNORECASE
)
SEARCH_HIT = re.compile(
    r"(?![45]\d\d: [A-Z])\S*\d+[:→\t]|\d+-\D|[\w./-]+\.\w+[:(]|(def|class|func|function|return|raise|throw|#|//) "
)
CRASH = re.compile(
    r"(.*\n){0,2}.{0,80}Traceback \(most recent call last\)"
    r"|[\w.]*(Error|Exception)\b.*\n\s+at |panic: |Exception in thread "
)
ERROR_LINE = re.compile(r"[\w.]*(Error|Exception|Timeout|Denied|Refused|NotFound|Exist)\w*(:|$)")
FAULT = re.compile(
    r"\b(40[137]|429|50[0234])\b"
    r"(?=\W{0,3}(unauth|forbidden|too many|internal|bad |service|gateway|\w+ error))"
    r"|\b(http(/[\d.]+)?|status( code)?|error( code)?|code|returned|responded with)\W{1,3}(40[137]|429|50[0234])\b"
    r"|^40[13]$|unauthori[sz]ed|bad credentials|not authenticated|invalid_auth|authentication (failed|required|error)"
    r"|(invalid|expired|missing|no) (\w+ )?(api[ _-]?key|token|credentials)|token (has |is )?(expired|invalid|revoked)"
    r"|ECONNREFUSED|connection refused|rate limit exceeded",
    re.IGNORECASE,
)
UNCONFIGURED = re.compile(r"(?i:(not|n't)( been| yet)?[ _]configured)|\b[A-Z]+(_[A-Z]+)+\b.{0,25}\b(not set|missing)")
COMPLAINT = re.compile(
    r"error|fail|warn|exception|unable|could not|cannot|not found|no results|request|response|\bapi\b", re.IGNORECASE
)
STATUS_KEYS = (
    "error",
    "errors",
    "status",
    "status_code",
    "statusCode",
    "code",
    "message",
    "detail",
    "reason",
    "warning",
    "note",
)
VERDICT_KEYS = ("found", "exists", "count", "total", "total_count", "result", "data")


def classify(call: ToolUse) -> ResultKind:
    kind, text = kind_of(call.tool), call.result[:4000].strip()
    if call.failed:
        return _failure(kind, text)
    # A file may say anything. But where a server fetches it, a single line is more likely the server's own.
    if kind in (ToolKind.DELEGATE, ToolKind.WAIT) or (
        kind is ToolKind.READ and ("\n" in text or reads_disk(call.tool))
    ):
        return ResultKind.POSITIVE
    value = _json(text)
    if isinstance(value, dict) and value.get("isError"):
        return ResultKind.FAILED
    if _is_error(text, value, call):
        return ResultKind.HIDDEN_ERROR
    if kind not in (ToolKind.CHECK, ToolKind.ACTION) and _is_miss(text, value, kind):
        return ResultKind.NEGATIVE
    if len(text) < BRIEF and text.startswith(("Error: ", "ERROR: ", "Command blocked")):  # some formats have no flag
        return _failure(kind, text)
    return ResultKind.POSITIVE


def _failure(kind: ToolKind, text: str) -> ResultKind:
    opening = text[:300]
    if REFUSAL.search(opening.partition("\n")[0]):
        return ResultKind.REFUSED
    if kind is not ToolKind.SHELL and NO_SUCH_FILE.search(opening):
        return ResultKind.NO_SUCH_FILE
    if kind is ToolKind.LOOKUP and MISS.search(opening) and "spawn" not in opening:
        return ResultKind.NEGATIVE
    return ResultKind.FAILED


def _json(text: str) -> dict[str, Any] | list[Any] | None:
    try:
        return json.loads(text) if text.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _is_error(text: str, value: object, call: ToolUse) -> bool:
    if isinstance(value, dict):
        # Beside real data, a status is the data's own: a ticket's, or a log entry's.
        if value.get("error") or value.get("errors") or len(value.keys() - {*STATUS_KEYS}) <= 2:
            said = (f"error {value[key]}" for key in STATUS_KEYS if value.get(key))
            return any(FAULT.search(line) or UNCONFIGURED.search(line) or "Traceback (" in line for line in said)
        return False
    if value is not None or SEARCH_HIT.match(text):
        return False
    if CRASH.match(text):
        if kind_of(call.tool) is ToolKind.SHELL and not _is_crash_of_a_lookup(call):
            return False
        return "traceback" not in str(call.arguments).lower()
    return len(text) < BRIEF and any(_complains(line, call) for line in text.split("\n", 2)[:2])


def _is_crash_of_a_lookup(call: ToolUse) -> bool:
    """Return whether a program was asked something, and gave a traceback in place of any answer.

    A program that exits 0 has caught its exception. If it was asked nothing, or says more, it meant to show it.
    """
    unindented = [line for line in call.result.strip().split("\n") if line[:1].strip()]
    is_all = not call.result.strip().partition("Traceback (")[0] and ERROR_LINE.match(unindented[-1])
    return bool(operands_of(call)) and (bool(is_all) or len(unindented) == 1 or unindented[0].startswith("panic: "))


def _complains(line: str, call: ToolUse) -> bool:
    """Return whether a line reports a fault, rather than mentioning one."""
    fault = FAULT.search(line) or UNCONFIGURED.search(line)
    if not fault or SEARCH_HIT.match(line) or fault.group().lower() in str(call.arguments).lower():
        return False
    lead = line[: fault.start()]
    plain_subject = fault.re is UNCONFIGURED and re.fullmatch(r"(\w+: )?([\w.-]+ ){0,6}(is)?", lead)
    return bool(not lead.strip("[(*! ") or plain_subject or (len(lead) < 100 and COMPLAINT.search(lead)))


def _is_miss(text: str, value: object, kind: ToolKind) -> bool:
    if len(text) > BRIEF:
        return False
    if not text or value in ([], {}):
        return kind is ToolKind.LOOKUP
    if isinstance(value, dict):
        return _is_empty(value, kind)
    first_line = text.partition("\n")[0]
    if (
        value is not None
        or SEARCH_HIT.match(first_line)
        or (kind is not ToolKind.LOOKUP and GOOD_NEWS.search(first_line))
    ):
        return False
    return bool(MISS.search(first_line))


def _is_empty(value: dict[str, Any], kind: ToolKind) -> bool:
    if any(value.get(key) is False for key in ("found", "exists")):
        return True
    if any(MISS.search(str(value[key])) for key in (*STATUS_KEYS, "result") if isinstance(value.get(key), str)):
        return True
    payload = [item for key, item in value.items() if key in VERDICT_KEYS or isinstance(item, list | dict)]
    return kind is ToolKind.LOOKUP and bool(payload) and not any(payload)
