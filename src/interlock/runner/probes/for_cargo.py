"""Runs `cargo test`. The compiler's errors come as JSON, but stable Rust gives test results only as console lines."""

import json
import os
import re
from itertools import pairwise
from typing import Any

from . import ResultWriter
from .wrapping import ask, follow

_DROPPED = r"-q|--quiet|--no-?capture|--no-fail-fast|--(message-format|format|color)=.*"
_TARGET_OPTION = r"--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=.*)?"
_STATUS = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def run(cargo: str, arguments: list[str], writer: ResultWriter) -> int:
    joined = re.sub(r"(--(?:message-format|format|color))\0", r"\1=", "\0".join(arguments)).split("\0")
    words = [word for word in joined if not re.fullmatch(_DROPPED, word)]
    own, passed = (words[: words.index("--")], words[words.index("--") :]) if "--" in words else (words, [])
    manifest = [f"--manifest-path={path}" for path in _values(own, "--manifest-path")]
    workspace = json.loads(ask([cargo, "metadata", "--no-deps", "--format-version=1", *manifest]))
    targets = [] if any(re.fullmatch(_TARGET_OPTION, word) for word in own) else _targets(workspace, own)
    output = _CargoOutput(workspace["workspace_root"], writer)
    os.environ.update(INSTA_UPDATE="no", CARGO_TERM_QUIET="false", RUST_TEST_NOCAPTURE="0")

    def test(chosen: list[dict[str, Any]]) -> int:
        options = dict.fromkeys(map(_option_for, chosen))
        added = ["--no-fail-fast", "--message-format=json", "--color=never"]
        return follow([cargo, *own, *options, *added, *passed], output.read)

    wanted = [target for target in targets if writer.files and writer.wants(target["src_path"])]
    rust_files = {path for path in writer.files or () if path.endswith(".rs")}
    chosen = wanted if {target["src_path"] for target in wanted} == rust_files else []
    status, left = test(chosen), chosen or targets
    while output.unbuilt and left != (left := [each for each in left if each["src_path"] not in output.unbuilt]):
        if left and not output.binaries:  # one target that does not compile keeps all from running
            test(left)
    if output.binaries == output.ended and (output.binaries or output.unbuilt):
        writer.write(event="end")
    return status


def _values(words: list[str], *options: str) -> list[str]:
    parts = [part for word in words for part in word.split("=", 1)]
    return [value for option, value in pairwise(parts) if option in options]


def _targets(workspace: dict[str, Any], words: list[str]) -> list[dict[str, Any]]:
    """Return the targets that the command tests, and that can be asked for by name."""
    if names := _values(words, "-p", "--package"):
        packages = [each for each in workspace["packages"] if each["name"] in names]
    elif "--workspace" in words or "--all" in words:
        packages = [each for each in workspace["packages"] if each["name"] not in _values(words, "--exclude")]
    else:
        packages = [
            each for each in workspace["packages"] if each["id"] in workspace.get("workspace_default_members", ())
        ]
    targets = (target for package in packages for target in package["targets"])
    return [target for target in targets if target["test"] and not target.get("required-features")]


def _option_for(target: dict[str, Any]) -> str:
    kind = target["kind"][0]
    return f"--{kind}={target['name']}" if kind in ("bin", "test", "example", "bench") else "--lib"


class _CargoOutput:
    def __init__(self, workspace: str, writer: ResultWriter) -> None:
        self._workspace, self._writer = workspace, writer
        self._sources: dict[str, str] = {}
        self._source = self._running = self._failing = ""
        self._failures: dict[str, str] = {}
        self.unbuilt: set[str] = set()
        self.binaries = self.ended = 0

    def read(self, line: str) -> str:
        if line.startswith('{"reason":'):
            return self._message(json.loads(line))
        if binary := re.match(r" +Running .*\((.*)\)$| +Doc-tests ", line):
            self._write_failures()
            self._source = self._sources.get(os.path.basename(binary[1] or ""), "")
        elif heading := re.match(r"---- (.+) stdout ----$|failures:$", line):
            self._failing = heading[1] or ""
        elif line.startswith("test result: "):
            self._write_failures()
            self.ended += 1
        elif self._failing in self._failures:
            self._failures[self._failing] += line
        elif re.match(r"running \d+ tests?$", line):
            self.binaries += 1
        else:
            self._progress(line)
        return line

    def _progress(self, line: str) -> None:
        """Note a test's verdict. What a child process prints may come between it and the test's name."""
        if named := re.search(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (.*)", line):
            self._running, line = named.groups()
        if self._running and (verdict := re.search(r"^ignored|(ok|FAILED)$", line)):
            if verdict[0] == "FAILED":
                self._failures[self._running] = ""
            else:
                self._write(self._running, _STATUS[verdict[0]], "")
            self._running = ""

    def _message(self, event: dict[str, Any]) -> str:
        if event.get("executable"):
            self._sources[os.path.basename(event["executable"])] = event["target"]["src_path"]
        message = event.get("message", {})
        spans = [span for span in message.get("spans", ()) if span["is_primary"]]
        if message.get("level") != "error" or not spans:
            return str(message["rendered"]) if message.get("level") == "error" else ""
        span = spans[0]
        while span.get("expansion"):
            span = span["expansion"]["span"]
        path = os.path.join(self._workspace, span["file_name"])
        said = f"{path}:{span['line_start']}:{span['column_start']}: error: {message['message']}\n"
        self.unbuilt.add(event["target"]["src_path"])
        self._writer.write(path=path, status="failed", detail=said)
        return said

    def _write_failures(self) -> None:
        for name, said in self._failures.items():
            panic = re.split(r"(?m)^thread .* panicked at .*:$", said, maxsplit=1)[-1]
            self._write(name, "failed", re.split(r"(?m)^(?:stack backtrace:|note: run)", panic)[0])
        self._failures = {}

    def _write(self, name: str, status: str, detail: str) -> None:
        path = _module_file(self._source, name.split("::")[:-1])
        if example := re.fullmatch(r"(\S+\.rs) - (.*?) ?\(line \d+\)", name):
            path, name = os.path.join(self._workspace, example[1]), f"{example[2]} (example)".strip()
        title = name.rpartition("::")[2]
        self._writer.write(path=path, name=name, title=title, status=status, detail=detail, printed=name)


def _module_file(crate: str, modules: list[str]) -> str:
    file, directory = crate, os.path.dirname(crate)
    for module in modules if crate else ():
        directory = os.path.join(directory, module)
        file = next(filter(os.path.isfile, (f"{directory}.rs", f"{directory}/mod.rs")), file)
    return file
