"""A lookup whose results are paths in some other codebase."""

import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator

from interlock.audit.answers import ResultKind
from interlock.audit.events import ToolUse
from interlock.audit.findings import AuditFinding, AuditRule, Examples
from interlock.audit.tools import ToolKind, inputs_of, kind_of, looks_elsewhere
from interlock.codebase.tree import Tree

RULE = AuditRule(
    "audit/wrong-project",
    "block",
    fix="Point the tool at this repository, and rebuild its index.",
    why="Answers about another codebase look plausible, so the agent calls code that is not here.",
)
RESULTS = 3
SHARE = 0.8
REMEMBERED_PATHS = 2000
COMMON_FOLDERS = ("app", "src", "repo", "lib", "code", "work", "workspace", "project")
SOURCE_PATH = re.compile(
    r"""(?:^|(?<=[\s"'`(\[=]))((?:[A-Za-z]:)?/?(?:[\w.@+-]+/)+[\w.+-]+"""
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|vue|svelte))\b"
)
LIBRARY = re.compile(
    r"(site|dist)-packages/|node_modules/|/pkg/mod/|\.(cargo|rustup|m2)/"
    r"|^/(usr|nix|opt/homebrew)/(?!src/)|/lib/python\d"
)


class WrongProject:
    """Finds paths that lie outside the project, are not in the repository, or were not there when opened."""

    def __init__(self, repository: Tree | None) -> None:
        # A file and its own folder are the same wherever the repository is checked out.
        self._endings = {_ending(path) for path in repository.paths()} if repository else None
        self._results: Counter[str] = Counter()
        self._foreign: defaultdict[str, Examples] = defaultdict(Examples)
        self._example: dict[str, str] = {}
        self._offered: OrderedDict[str, ToolUse] = OrderedDict()
        self._disproved: defaultdict[str, Examples] = defaultdict(Examples)
        self._confirmed: Counter[str] = Counter()
        self._projects: dict[str, str] = {}

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        kind = kind_of(call.tool)
        if kind is ToolKind.READ:
            self._opened(call, answer)
        elif (
            kind in (ToolKind.LOOKUP, ToolKind.OTHER)
            and answer is ResultKind.POSITIVE
            and not looks_elsewhere(call.tool)
        ):
            self._answered(call)

    def findings(self) -> Iterator[AuditFinding]:
        for tool, results in self._results.items():
            foreign, disproved = self._foreign[tool], self._disproved[tool]
            if foreign.count >= max(RESULTS, SHARE * results):
                yield self._finding(
                    tool, foreign, f"{foreign.count} of its {results} results name only files of another codebase"
                )
            elif disproved.count >= max(RESULTS, SHARE * (disproved.count + self._confirmed[tool])):
                yield self._finding(
                    tool, disproved, f"{disproved.count} files that it named were not there when opened"
                )

    def _finding(self, tool: str, foreign: Examples, evidence: str) -> AuditFinding:
        message = f"`{tool}` answers about another project: {evidence}, such as {self._example[tool]}"
        return RULE.finding(
            tool, message, foreign.samples, tool=tool, results=self._results[tool], foreign=foreign.count
        )

    def _answered(self, call: ToolUse) -> None:
        asked = [_slashes(value) for value in inputs_of(call).values()]
        paths = [path for path in SOURCE_PATH.findall(_slashes(call.result[:2000])) if not LIBRARY.search(path)]
        project = self._project(call)
        if not paths or any(_points_away(value, project) for value in asked):
            return
        self._results[call.tool] += 1
        if all(self._is_foreign(path, project) for path in paths):
            self._foreign[call.tool].add(call)
            self._example.setdefault(call.tool, paths[0])
        for path in paths:
            self._offered[path.removeprefix(f"{project}/")] = call
            if len(self._offered) > REMEMBERED_PATHS:
                self._offered.popitem(last=False)

    def _opened(self, call: ToolUse, answer: ResultKind) -> None:
        for value in inputs_of(call).values():
            path = _slashes(value).removeprefix(f"{self._project(call)}/")
            if (lookup := self._offered.pop(path, None)) is None:
                continue
            if answer is ResultKind.NO_SUCH_FILE:
                self._disproved[lookup.tool].add(lookup)
                self._example.setdefault(lookup.tool, path)
            else:
                self._confirmed[lookup.tool] += 1

    def _project(self, call: ToolUse) -> str:
        """Return the outermost directory that the session has worked in, since an agent moves into subdirectories."""
        directory, known = _slashes(call.directory).rstrip("/"), self._projects.get(call.thread.session)
        if not known or not directory.startswith(f"{known}/"):
            self._projects[call.thread.session] = directory
        return self._projects[call.thread.session]

    def _is_foreign(self, path: str, project: str) -> bool:
        if _is_absolute(path) and project and path.startswith(f"{project}/"):
            return False
        if self._endings is not None:
            return not {_ending(path), path.rpartition("/")[2]} & self._endings
        return _is_absolute(path) and bool(project) and not _same_checkout(path, project)


def _ending(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _slashes(text: str) -> str:
    return (
        text.replace("\\n", "\n").replace("\\\\", "/")
        if "\\\\" in text or text.startswith(("{", "["))
        else text.replace("\\", "/")
    )


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def _points_away(value: str, project: str) -> bool:
    """Return whether the call itself asked about somewhere else."""
    return value.startswith(("..", "~")) or (_is_absolute(value) and not f"{value}/".startswith(f"{project}/"))


def _same_checkout(path: str, project: str) -> bool:
    """Return whether a path is in the project under another mount, or in the main checkout of the agent's worktree."""
    main = re.split(r"/\.[\w/]*worktrees/", project)[0]
    name = main.rpartition("/")[2]
    return path.startswith(f"{main}/") or (name not in COMMON_FOLDERS and f"/{name}/" in path)
