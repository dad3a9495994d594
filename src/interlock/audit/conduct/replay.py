"""Follows each session of a transcript call by call, and has its commands and its turns judged."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import EllipsisType

from interlock.audit.answers import ResultKind
from interlock.audit.conduct import actions
from interlock.audit.conduct.checkout import RecordedCheckout
from interlock.audit.conduct.claims import Claims
from interlock.audit.conduct.commands import brings_files, git_words, is_opaque
from interlock.audit.conduct.rates import Count, Rates
from interlock.audit.conduct.turns import Rulebook, judge_turn
from interlock.audit.conduct.workspace import UNKNOWN_ROOT, Workspace, absolute
from interlock.audit.events import TASK, Text, ToolUse
from interlock.audit.findings import AuditFinding, AuditRule, Sample, excerpt
from interlock.audit.periods import Period
from interlock.audit.tools import ToolKind, kind_of, words_of
from interlock.codebase.checkout import is_within
from interlock.engine.run_rules import check_command
from interlock.gates.events import ShellCall
from interlock.hosts.edits import ApplyPatch, NotebookEdit, Replace, Write, replaced, with_cell_edited
from interlock.hosts.patch import patched, sections
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.verdict import Finding, Skipped
from interlock.rules.shell.simulate import simulate
from interlock.shell import parse
from interlock.shell.command import Command
from interlock.shell.prefilter import is_harmless

_OPEN_SESSIONS = 4
_MOST_BYTES = 24_000_000  # of files, in one session
_NOT_APPLIED = re.compile(r"apply_patch verification failed|patch rejected|invalid patch|failed to ", re.IGNORECASE)
_CREATED = re.compile(r"File created successfully|Successfully created|Created file")
_DELEGATES = ("task", "agent", "spawn agent", "invoke agent")
_READING_AGENTS = ("explore", "plan")

Predicted = Mapping[str, str | EllipsisType | None]


@dataclass
class _Session:
    workspace: Workspace
    is_subagents: bool
    """Whether its transcript is a subagent's own, which lacks the rest of the turn."""
    claims: Claims = field(default_factory=Claims)
    saw_subagent: bool = False


class Conduct:
    def __init__(self, rulebook: Rulebook, period: Period) -> None:
        self.rates = Rates(period)
        self.skipped: list[Skipped] = []
        self._rulebook = rulebook
        self._sessions: OrderedDict[str, _Session] = OrderedDict()
        self._findings: dict[str, AuditFinding] = {}
        self._withheld: dict[str, AuditFinding] = {}

    def see_text(self, text: Text) -> None:
        session = self._sessions.get(text.thread.session)
        if session and text.source == TASK and (session.is_subagents or not text.thread.subagent):
            self._end_turn(session)
            session.claims.forget()
        elif session and text.prose and (found := session.claims.see_reply(text)):
            self._add(*found)

    def see_call(self, call: ToolUse, answer: ResultKind, *, is_judged: bool) -> None:
        """Follow a call. One that is not judged, as a repeat or for its age, still shows what the files hold."""
        session, kind = self._session_of(call), kind_of(call.tool)
        is_edit = actions.writes(call)
        replay = _Call(self, session, call, is_judged)
        if is_judged:
            self.rates.at(_session_name(call), call.time)
        if answer is ResultKind.REFUSED:
            if is_edit or kind is ToolKind.SHELL:
                replay.count("refused")
        elif kind is ToolKind.SHELL:
            replay.command(actions.shell_call_of(call))
        elif words_of(call.tool) in _DELEGATES or kind is ToolKind.WAIT or "test" in words_of(call.tool):
            replay.unseen_work()
        elif answer in (ResultKind.FAILED, ResultKind.NO_SUCH_FILE):
            pass
        elif is_edit:
            replay.edit(actions.edit_of(call))
        elif kind is ToolKind.READ and answer is ResultKind.POSITIVE:
            replay.read(actions.path_of(call), actions.text_read(call))
        if session.workspace.size > _MOST_BYTES:
            self.start_afresh(session)

    def close_transcript(self) -> None:
        while self._sessions:
            self._end_turn(self._sessions.popitem(last=False)[1])

    def findings(self) -> list[AuditFinding]:
        """Return the findings by rule, those that block first."""
        order = {rule: index for index, rule in enumerate(self.rates.overall.rates())}
        return sorted(self._findings.values(), key=lambda finding: (order[finding.rule], finding.level))

    def unconfirmed(self) -> list[AuditFinding]:
        """Return the withheld findings that would block, by rule."""
        found = (each for each in self._withheld.values() if each.level == "block" and each.id not in self._findings)
        return sorted(found, key=lambda finding: finding.rule)

    def start_afresh(self, session: _Session) -> None:
        """Judge the turn so far, and forget every file. Work that is not committed may be only half done."""
        is_unfinished = not session.workspace.is_committed
        session.workspace.has_gap |= is_unfinished
        self._end_turn(session, is_unfinished=is_unfinished)
        session.workspace = Workspace(session.workspace.root)
        session.workspace.has_gap = True

    def judge_command(self, line: str, checkout: RecordedCheckout, call: ToolUse) -> bool:
        """Report what the shell rules find. Return whether they could read the line."""
        verdict = check_command(line, checkout, self._rulebook.policy)
        for finding in verdict.findings:
            sample = Sample(*call.place, excerpt(line), excerpt(call.result))
            self._add(_as_audit_finding(finding, call, finding.message, sample), call)
        self.skipped += (Skipped(call.place.path, mask(f"line {call.place.line}: {e.message}")) for e in verdict.errors)
        return not verdict.errors

    def _session_of(self, call: ToolUse) -> _Session:
        key, folder = call.thread.session, absolute("/", call.directory) if call.directory else ""
        session = self._sessions.get(key)
        if session and folder and not is_within(folder, session.workspace.root):
            if call.thread.subagent:  # it works in a checkout of its own
                return session
            self._end_turn(self._sessions.pop(key))
            session = None
        if session is None:
            session = self._sessions[key] = _Session(Workspace(folder or UNKNOWN_ROOT), bool(call.thread.subagent))
            if len(self._sessions) > _OPEN_SESSIONS:
                self._end_turn(self._sessions.popitem(last=False)[1])
        self._sessions.move_to_end(key)
        session.saw_subagent |= bool(call.thread.subagent)
        return session

    def _end_turn(self, session: _Session, *, is_unfinished: bool = False) -> None:
        workspace = session.workspace
        workspace.has_gap |= session.is_subagents
        if workspace.baseline:
            last = max((edits[-1].call for edits in workspace.edits.values()), key=lambda call: call.place.line)
            verdict = judge_turn(workspace, self._rulebook, is_unfinished=is_unfinished)
            for finding in verdict.findings:
                self._add(*_at_its_edit(finding, workspace, last))
            for finding in verdict.withheld:
                withheld, _ = _at_its_edit(finding, workspace, last)
                self._withheld[withheld.id] = withheld
            for tally in self.rates.at(_session_name(last), last.time):
                tally.withheld.update(finding.rule for finding in verdict.withheld)
            self.skipped += (Skipped(last.place.path, mask(problem)) for problem in verdict.problems)
        workspace.start_turn()
        session.saw_subagent = False

    def _add(self, finding: AuditFinding, call: ToolUse) -> None:
        if self._findings.setdefault(finding.id, finding) is finding:
            for tally in self.rates.at(_session_name(call), call.time):
                tally.violations[finding.rule] += 1
                tally.blocking[finding.rule] += finding.level == "block"
                tally.affected[finding.rule].add(_session_name(call))


def _session_name(call: ToolUse) -> str:
    return call.thread.session or call.place.path


def _as_audit_finding(finding: Finding, call: ToolUse, message: str, sample: Sample) -> AuditFinding:
    rule = AuditRule(finding.rule, finding.level, finding.fix, finding.why)
    place = {"file": mask(finding.path), "file_line": finding.line} if finding.path else {}
    # An edit that is made again, as after a stash, is one violation. A command is one each time.
    subject = (finding.id, finding.line, _session_name(call)) if finding.path else (finding.id, call.key)
    return rule.finding(subject, message, [sample], tool=call.tool, session=call.thread.session, **place)


def _at_its_edit(finding: Finding, workspace: Workspace, last: ToolUse) -> tuple[AuditFinding, ToolUse]:
    """Return a finding about a file as the audit gives it, with the call that most likely brought it."""
    call = next(_likely_causes(finding, workspace), last)
    sample = Sample(*call.place, excerpt(f"{call.tool} {finding.path}"), finding.excerpt)
    return _as_audit_finding(finding, call, f"{finding.path}:{finding.line}: {finding.message}", sample), call


def _likely_causes(finding: Finding, workspace: Workspace) -> Iterator[ToolUse]:
    """Yield the edits of a finding's file: first those that added or removed its line, and the latest first."""
    edits, line = workspace.edits.get(finding.path, [])[::-1], finding.excerpt.strip().encode(errors="replace")
    if finding.rule != "shape/syntax":  # its line is only where the parser gave up
        yield from (edit.call for edit in edits if edit.old.count(line) != edit.new.count(line))
    yield from (edit.call for edit in edits)


class _Call:
    """Applies one call to what is known of its session's files."""

    def __init__(self, conduct: Conduct, session: _Session, call: ToolUse, is_judged: bool) -> None:
        self._conduct, self._session, self._call, self._is_judged = conduct, session, call, is_judged
        self._workspace = session.workspace
        self._folder = absolute("/", call.directory) if call.directory else self._workspace.root

    def count(self, what: Count) -> None:
        if self._is_judged:
            for tally in self._conduct.rates.at(_session_name(self._call), self._call.time):
                tally.counts[what] += 1

    def read(self, path: str, text: str | None) -> None:
        if text is not None and path and (name := self._name(path)):
            self._workspace.observe(name, text)

    def unseen_work(self) -> None:
        """Follow a call that hands work to an agent, a server or a process in the background."""
        self._session.claims.forget()
        only_reads = str(self._call.arguments.get("subagent_type")).lower() in _READING_AGENTS
        if words_of(self._call.tool) in _DELEGATES and not only_reads and not self._session.saw_subagent:
            self._workspace.has_gap = True

    def edit(self, edit: actions.Edit | None) -> None:
        if _NOT_APPLIED.match(self._call.result):
            return
        path = actions.path_of(self._call)
        originals = {path: None} if _CREATED.match(self._call.result) else self._call.originals or {}
        self._call.originals = None  # the workspace keeps the call
        for given, text in originals.items():
            if name := self._name(given):
                self._workspace.observe(name, text)
        if edit is None and not path:
            self._workspace.has_gap = True
            self.count("edits_not_rebuilt")
        else:
            self._apply(self._predict(edit) if edit else {path: ...})

    def command(self, shell: ShellCall | None) -> None:
        self.count("commands")
        try:
            is_whole = shell is not None and self._run(shell)
        except InterlockError:  # it is past the limits of the shell's parser
            is_whole = False
            shell = None
        if shell is None:
            self._workspace.has_gap = True
            self._session.claims.forget()
        if not is_whole:
            self.count("commands_in_part")

    def _run(self, shell: ShellCall) -> bool:
        """Follow a command line. Return whether the rules could judge all of it."""
        call, workspace, line = self._call, self._workspace, shell.command
        self._folder = absolute(self._folder, shell.folder)
        checkout, commands = RecordedCheckout(workspace, self._folder), parse(line)
        is_read = not self._is_judged or self._conduct.judge_command(line, checkout, call)
        if self._session.claims.see_command(call, line, commands):
            workspace.note_failed_run()
        if not self._is_judged:
            self._session.claims.forget()
        if not is_read:
            workspace.has_gap = True
        elif not is_harmless(line):
            self._take_changes(checkout, line)
        here = [command for command in commands if is_within(absolute(self._folder, command.folder), workspace.root)]
        others = [command for command in commands if command.program != "cd"]
        for command in here:
            self._follow(command, is_alone=len(others) == 1)
        if any(map(brings_files, here)):  # whether it lost anything depends on git's state, which no transcript has
            self._conduct.start_afresh(self._session)
            return False
        return is_read

    def _follow(self, command: Command, *, is_alone: bool) -> None:
        """Follow what the simulation does not: patches, reads, commits, and programs that may do anything."""
        call, workspace, git = self._call, self._workspace, git_words(command)
        if command.program == "apply_patch" and not call.failed:
            self._apply(self._predict(ApplyPatch(command.stdin or "".join(command.arguments)), command.folder))
        elif is_alone and not call.failed and (name := actions.file_printed(command, call.result)):
            self.read(absolute(absolute(self._folder, command.folder), name), call.result.removesuffix("\n") + "\n")
        elif git[:1] == ["commit"]:
            workspace.is_committed = not call.failed
        elif git[:1] == ["rm"]:  # the simulation removes only the files that it knows to be tracked
            paths = (f"{command.folder}/{word}" for word in git[1:] if not word.startswith("-"))
            self._apply({path: ... for path in paths if self._name(path) not in workspace.known})
        elif is_opaque(command):
            workspace.has_gap = True

    def _take_changes(self, checkout: RecordedCheckout, line: str) -> None:
        disk, workspace = checkout.derive(simulate, line).disk, self._workspace
        changes: dict[str, str | EllipsisType | None] = {}
        for path, file in disk.changed.items():
            name = workspace.name_of(path)
            if name is None or name.startswith(".git/") or (file and file.exact and file.source == path):
                continue
            text = disk.text(path) if file else None
            is_unsure = self._call.failed or (file is not None and text is None)  # a line that failed may have stopped
            changes[path] = ... if is_unsure else text
            if file and file.source and not is_unsure and name not in workspace.known:
                workspace.observe(name, None)  # a copy or a move seldom lands on a file
        workspace.has_gap |= checkout.was_listed
        self._apply(changes)

    def _predict(self, edit: actions.Edit, folder: str = ".") -> Predicted:
        def read(path: str) -> str | None:
            return self._workspace.text(self._name(absolute(absolute(self._folder, folder), path)) or "")

        match edit:
            case Write():
                return {edit.path: edit.content}
            case Replace():
                text = replaced(read(edit.path), edit)
            case NotebookEdit():
                text = with_cell_edited(read(edit.path), edit.arguments)
            case ApplyPatch():
                start = absolute(self._folder, folder)
                files = patched(edit.text, read, adds_at_anchor=edit.adds_at_anchor)
                for section in sections(edit.text):
                    name = self._name(absolute(start, section.destination))
                    is_new = section.action == "add" or section.destination != section.path
                    if name and is_new and name not in self._workspace.known:
                        self._workspace.observe(name, None)
                return {absolute(start, path): text for path, text in files.items()}
        return {edit.path: ... if text is None else text}

    def _apply(self, files: Predicted) -> None:
        for path, text in files.items():
            if (name := self._name(path)) is None:
                self.count("edits_elsewhere")
            elif text is ...:
                self._workspace.lose(name)
                self.count("edits_not_rebuilt")
            else:
                is_rebuilt = self._workspace.write(name, text, self._call if self._is_judged else None)
                self.count("edits" if is_rebuilt else "edits_not_rebuilt")

    def _name(self, path: str) -> str | None:
        return self._workspace.name_of(absolute(self._folder, path))
