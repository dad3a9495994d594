"""Plays a command line on a `Stage`, handing each program to the function that knows what it would do."""

from interlock.codebase.checkout import Checkout
from interlock.model.text import listed, shorten
from interlock.rules.rule import Violation
from interlock.rules.shell.programs import editors, files, find, git, readers, scripts, tools
from interlock.rules.shell.stage import Harm, Stage
from interlock.shell.command import Command
from interlock.shell.interpreter import Interpreter
from interlock.shell.printing import printed
from interlock.shell.screen import names_hook_tool_to_remove

_FILES_NAMED = 3
PROGRAMS = {
    **files.PROGRAMS,
    **editors.PROGRAMS,
    **readers.PROGRAMS,
    **scripts.PROGRAMS,
    **tools.PROGRAMS,
    "find": find.find,
    "git": git.git,
}


class _Machine:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def run(self, command: Command) -> str | None:
        stage = self._stage
        stage.commands.append(command)
        files_written = [f"{operator} {target}" for operator, target in command.redirects if operator[-1] in ">|"]
        stage.acting = " ".join([*map(_quoted, command.words), *files_written])
        if names_hook_tool_to_remove(command):
            tools.remove_package(command, stage)
        act = PROGRAMS.get(command.program)
        return act(command, stage) if act else printed(command)

    def read(self, path: str) -> str | None:
        return self._stage.disk.text(self._locate(path))

    def write(self, path: str, text: str | None, append: bool) -> None:
        (self._stage.append if append else self._stage.write)(self._locate(path), text)

    def script(self, path: str) -> str | None:
        """Only a script that the line itself wrote: the project's own have branches that this run may never take."""
        file = self._stage.disk.changed.get(self._locate(path))
        text = self.read(path) if file and not file.source else None
        first_line = (text or "").partition("\n")[0]
        return None if first_line.startswith("#!") and "sh" not in first_line else text

    def glob(self, pattern: str, folder: str) -> list[str]:
        return self._stage.disk.glob(pattern, folder)

    def is_missing(self, folder: str) -> bool:
        nothing_has_run = all(command.program in ("cd", "echo", "") for command in self._stage.commands)
        return nothing_has_run and not self._stage.disk.is_folder(self._locate(folder))

    def _locate(self, path: str) -> str:
        return path if path.startswith("/dev/") else self._stage.disk.locate("/", path, follow=True)


def rehearse(checkout: Checkout, line: str) -> Stage:
    stage = Stage(checkout)
    variables = {"HOME": checkout.home, "TMPDIR": checkout.temporary, "CLAUDE_PROJECT_DIR": checkout.repository.root}
    stage.shell = Interpreter(_Machine(stage), variables)
    stage.shell.run_line(line, checkout.real(checkout.folder), {})
    tools.check_left_exported(stage)
    return stage


def violations(harms: list[Harm]) -> list[Violation]:
    """Return a fault for each command, which names its first harm. An approval covers these harms and no others."""
    by_command: dict[str, list[Harm]] = {}
    for harm in harms:
        by_command.setdefault(harm.command, []).append(harm)
    return [
        Violation(
            "", 0, f"`{_brief(command)}` {_describe(own)}", command, fix=own[0].fix, excerpt=command, new_text=repr(own)
        )
        for command, own in by_command.items()
    ]


def _describe(harms: list[Harm]) -> str:
    files = sorted({file for harm in harms for file in harm.files})
    return f"{harms[0].does}, in {listed(files, _FILES_NAMED)}" if harms[0].files else harms[0].does


def _brief(command: str) -> str:
    from interlock.model.secrets import mask

    return shorten(mask(command[:2000]), 60)  # a secret that is cut short is no longer recognised


def _quoted(word: str) -> str:
    return f"'{word}'" if len(word.split()) != 1 else word
