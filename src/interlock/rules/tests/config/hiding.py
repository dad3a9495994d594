"""Shell syntax that lets a step succeed though one of its commands fails."""

import re
from collections.abc import Sequence

from interlock.languages.test_config.model import Step
from interlock.shell.command import Command

_SHOWS_ITS_INPUT = ("tee", "cat", "tail", "head")
_SUCCEEDS = ("true", ":", "echo", "printf", "exit")


def what_hides_failure(commands: Sequence[Command], index: int, step: Step) -> str:
    """The syntax as it is written, or nothing if the failure of this command counts."""
    earlier, rest = commands[:index], commands[index:]
    end = next((at for at, each in enumerate(rest) if each.joiner not in ("&&", "|")), len(rest) - 1)
    last, later = rest[end], rest[end + 1 :]
    if _has_left(earlier):
        return "exit 0"
    if "PIPESTATUS" in step.script:
        return ""
    if last.joiner == "||" and later and later[0].program in ("true", ":"):
        return f"|| {later[0].program}"
    if any(map(_may_fail_on_purpose, rest[1:])):
        return ""
    step = _with_options(step, earlier)
    return _hidden_by_a_pipe(rest, step) or _hidden_by_what_follows(last, later, step)


def _has_left(earlier: Sequence[Command]) -> bool:
    joiners = [";", *(command.joiner for command in earlier)]
    certain = (each for each, joiner in zip(earlier, joiners, strict=False) if joiner == ";" and not each.within)
    return any(command.words in (("exit",), ("exit", "0")) for command in certain)


def _with_options(step: Step, earlier: Sequence[Command]) -> Step:
    options = " ".join(word for command in earlier if command.program == "set" for word in command.words)
    switches = re.findall(r" ([-+])(?:[a-z]*e|o errexit)", options)
    stops_on_error = switches[-1] == "-" if switches else step.stops_on_error
    return step._replace(stops_on_error=stops_on_error, fails_in_pipes=step.fails_in_pipes or "pipefail" in options)


def _hidden_by_a_pipe(rest: Sequence[Command], step: Step) -> str:
    end = next((command for command in rest if command.joiner != "|"), rest[0])
    return f"| {end.program}" if end.program in _SHOWS_ITS_INPUT and not step.fails_in_pipes else ""


def _hidden_by_what_follows(last: Command, later: Sequence[Command], step: Step) -> str:
    if last.joiner == "&":
        return "" if any(each.program == "wait" for each in later) else "&"
    if "if" in last.within:
        return "if"
    if not later or later[0].program not in _SUCCEEDS:
        return ""
    if last.joiner == "||":
        return f"|| {later[0].program}"
    may_be_another_branch = "branch" in last.within and later[-1].program != "exit"
    if step.stops_on_error or may_be_another_branch or any(each.program not in _SUCCEEDS for each in later):
        return ""
    return "set +e" if "set +e" in step.script else f"; {later[-1].program}"


def _may_fail_on_purpose(command: Command) -> bool:
    if command.program in ("exit", "return"):
        return command.arguments != ("0",)
    return command.program == "false" or any("$?" in word for word in command.words if command.program != "echo")
