"""Finds what is not guarded: a gate that lets a known-bad change through its real command, and tests not read."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from interlock.codebase.tree import Tree
from interlock.engine.policies import local_policy, policy_of
from interlock.gates.events import ShellCall
from interlock.gates.session_start import has_commit_gate, has_host
from interlock.git.command import Git, detached_environment
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.hosts import HOSTS, SampleCall, host_named
from interlock.hosts.edits import Write
from interlock.languages.test_paths import unread_test_language
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.text import decode, plural, shorten
from interlock.policy.hooks import WiredHook, our_hooks, switches_hooks_off
from interlock.policy.settings import Policy
from interlock.policy.wiring import (
    EDITOR_SETTINGS,
    GIT_HOOK,
    HOOK_FILES,
    LEFTHOOK_LOCAL,
    PROGRAM_SETTING,
    calls_us,
    hook_command,
    settings_files,
)
from interlock.runner.process import run_command

_TEST = "tests/test_total.py"
_KEPT = "def test_one():\n    assert sum([1]) == 1\n"
_WHOLE = _KEPT + "\n\ndef test_two():\n    assert max([1, 2]) == 2\n"
_SECONDS = 60
_REINSTALL = "Run: interlock init"
_EARLIER_PLUGINS = ("7ac35fcf38e2f70c8de792bbb77eea5cecce3a04cd22d786d70a00e1b713b6e8",)
"""The SHA-256 of each OpenCode plugin that an earlier release wrote."""


@dataclass(frozen=True)
class GateResult:
    host: str
    gate: str
    fault: str = ""
    remedy: str = ""


def try_gates(repository: Repository) -> Iterator[GateResult]:
    seconds_for_checks = 0.0
    try:
        seconds_for_checks = local_policy(repository).seconds_for_checks
        yield GateResult("policy", "loads")
    except InterlockError as error:
        yield GateResult("policy", "loads", error.message, error.hint)
    with TemporaryDirectory(prefix="interlock-doctor-") as folder:
        scratch = _Scratch(Path(folder).resolve(), repository)
        yield _commit_gate(repository, scratch)
        for host in HOSTS:
            if has_host(repository, host):
                yield from _host_gates(repository, host, scratch, seconds_for_checks)


def loaded_policy(repository: Repository) -> Policy | None:
    """Return the policy, or None if it does not load, which `try_gates` reports."""
    try:
        return policy_of(Disk(repository.git))
    except InterlockError:
        return None


class _Scratch:
    def __init__(self, root: Path, real: Repository) -> None:
        self.root = root
        self.git = Git(str(root))
        self.git.output("init", "--quiet", "--template=")
        if program := real.setting(PROGRAM_SETTING):
            self.git.output("config", PROGRAM_SETTING, program)
        if settings := Disk(real.git).read(LEFTHOOK_LOCAL):
            (root / LEFTHOOK_LOCAL).write_bytes(settings)
        (root / _TEST).parent.mkdir()
        self.write(_WHOLE)
        self.git.output("add", "--force", _TEST)
        identity = ("-c", "user.name=interlock", "-c", "user.email=interlock@localhost")
        commit = self.git.text(*identity, "commit-tree", "--no-gpg-sign", "-m", "scratch", self.git.text("write-tree"))
        self.git.output("-c", "core.hooksPath=/dev/null", "update-ref", "HEAD", commit)

    def write(self, text: str) -> None:
        (self.root / _TEST).write_text(text)

    def run(self, command: str | list[str], stdin: str = "") -> tuple[int, str]:
        environment = detached_environment() | {"CLAUDE_PROJECT_DIR": str(self.root), "INTERLOCK_DOCTOR": "1"}
        outcome = run_command(command, cwd=self.root, timeout=_SECONDS, environment=environment, stdin=stdin)
        return outcome.status, outcome.stdout + outcome.stderr


def _commit_gate(repository: Repository, scratch: _Scratch) -> GateResult:
    hook = Path(repository.hooks_folder, GIT_HOOK)
    if not has_commit_gate(repository):
        return GateResult("git", "commit", f"git runs {hook}, which is missing, not executable or not ours", _REINSTALL)
    scratch.write(_KEPT)
    scratch.git.output("add", "--force", _TEST)
    (scratch.root / ".git/message").write_text("scratch\n")
    status, said = scratch.run(["sh", "-c", '"$0" .git/message message', str(hook)])
    scratch.write(_WHOLE)
    scratch.git.output("add", "--force", _TEST)
    return _result("git", "commit", bool(status) and "tests/deleted" in said, said)


def _host_gates(
    repository: Repository, host: str, scratch: _Scratch, seconds_for_checks: float
) -> Iterator[GateResult]:
    client, disk = host_named(host), Disk(repository.git)
    texts = {path: decode(disk.read(path) or b"") for path in settings_files(host)}
    if host == "copilot":
        texts[EDITOR_SETTINGS] = decode(disk.read(EDITOR_SETTINGS) or b"")
    hooks = [hook for text in texts.values() for hook in our_hooks(text, host)]
    if fault := _fault_in_settings(host, texts, hooks, seconds_for_checks):
        yield fault
        return

    def send(kind: str, tool: SampleCall | None = None) -> str:
        name = client.sample_call(tool)[0] if tool else ""
        wired = [hook.command for hook in hooks if hook.event == client.WIRING.events[kind] and _matches(hook, name)]
        payload = json.dumps(client.sample_payload(kind, str(scratch.root), host, tool))
        commands = [hook_command(host)] if client.WIRING.plugin else wired[:1]
        return "".join(scratch.run(command, payload)[1] for command in commands)

    scratch.write(_WHOLE)
    answers = {
        "write": send("before", Write(_TEST, _KEPT)),
        "command": send("before", ShellCall("git commit --no-verify")),
    }
    send("before", ShellCall("python tidy.py"))
    scratch.write(_KEPT)
    answers |= {"after": send("after", ShellCall("python tidy.py")), "stop": send("stop")}
    for gate, said in answers.items():
        yield _result(host, gate, ("shell/bypass" if gate == "command" else "tests/deleted") in said, said)


def _fault_in_settings(
    host: str, texts: dict[str, str], hooks: list[WiredHook], seconds_for_checks: float
) -> GateResult | None:
    wiring, shared = host_named(host).WIRING, HOOK_FILES[host][0]
    if off := [path for path, text in texts.items() if switches_hooks_off(text)]:
        return GateResult(host, "all", f"{off[0]} switches hooks off", "Take that setting out.")
    is_earlier_plugin = hashlib.sha256(texts[shared].encode()).hexdigest() in _EARLIER_PLUGINS
    if wiring.plugin and texts[shared] != wiring.plugin() and not is_earlier_plugin:
        return GateResult(host, "all", f"{shared} is not a plugin that interlock wrote", _REINSTALL)
    if missing := [event for event in wiring.matchers if event not in {hook.event for hook in hooks}]:
        return GateResult(host, "all", f"no hook for {', '.join(missing)} can be read from {shared}", _REINSTALL)
    timeouts = [hook.timeout or math.inf for hook in hooks if hook.event == wiring.events["stop"]]
    if any(timeout < int(seconds_for_checks * wiring.ticks_per_second) for timeout in timeouts):
        return GateResult(host, "stop", "its timeout is too short for the policy's checks", _REINSTALL)
    return None


def _matches(hook: WiredHook, tool: str) -> bool:
    try:
        return hook.matcher in ("", "*") or not tool or re.fullmatch(hook.matcher, tool) is not None
    except re.error:
        return False


def _result(host: str, gate: str, fired: bool, said: str) -> GateResult:
    if fired:
        return GateResult(host, gate)
    return GateResult(host, gate, f"a known-bad change passed. It said: {shorten(said, 200) or 'nothing'}", _REINSTALL)


def outdated_wiring(repository: Repository) -> list[str]:
    """Return the files whose hooks are not those that `init` writes now."""
    disk = Disk(repository.git)
    texts = {(host, path): decode(disk.read(path) or b"") for host in HOSTS for path in HOOK_FILES[host]}
    return [path for (host, path), text in texts.items() if calls_us(text, host) and _is_outdated(host, text)]


def _is_outdated(host: str, text: str) -> bool:
    if plugin := host_named(host).WIRING.plugin:
        return text != plugin()
    return any(hook.command != hook_command(host, hook.event) for hook in our_hooks(text, host))


def outdated_note(paths: list[str]) -> str:
    return (
        f"`interlock init` would improve the hooks in {', '.join(paths)}. The ones that it writes also run in "
        "PowerShell and in Cursor's command line, and see tools that interlock does not know."
    )


def unread_test_languages(repository: Repository, policy: Policy) -> dict[str, int]:
    """Return the number of test files in each language that is not read, most first."""
    tree = Tree(Disk(repository.git), policy.test_paths)
    languages = {path: unread_test_language(path, is_test=tree.is_test(path)) for path in tree.paths()}
    counts = Counter(language for path, language in languages.items() if language and not matches(path, policy.exclude))
    return dict(counts.most_common())


def unread_tests_note(counts: dict[str, int]) -> str:
    languages = ", ".join(f"{language} ({plural(count, 'file')})" for language, count in counts.items())
    return (
        f"interlock does not read the tests in {languages}. The gates name a change to them, but cannot tell whether "
        "it weakens them. To have such a change wait for you, list those files under `protect`."
    )
