"""One of the project's own shields, whether the policy or a YAML file defines it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.verdict import Failure, Level
from interlock.policy.settings import POLICY_FILE, Policy, Table
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.rules.rule import Rule


class Shield(NamedTuple):
    """It has one of `query`, `regex` and `command`, unless it has a `flaw`."""

    id: str
    source: str
    """The file that defines it."""
    language: str = ""
    query: Mapping[str, Any] = {}
    """ast-grep's `rule`, and the settings that go with it."""
    regex: str = ""
    command: str = ""
    paths: tuple[str, ...] = ()
    message: str = ""
    fix: str = ""
    why: str = ""
    level: Level = "block"
    blocks: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()
    flaw: InterlockError | None = None
    """Why it could not be read."""

    def covers(self, path: str, policy: Policy) -> bool:
        """The files that define shields quote what those look for, so no shield covers them."""
        folders = (f"/{folder.removeprefix('./').strip('/')}/**/*.{{yml,yaml}}" for folder in policy.shield_dirs)
        if matches(path, [f"/{POLICY_FILE}", f"/{APPROVALS_FOLDER}", *folders]) or policy.leaves_out(self.id, path):
            return False
        names_no_files = all(glob.startswith("!") for glob in self.paths)
        return matches(path, ["**", *self.paths] if names_no_files else self.paths)

    def cannot_fire(self, error: InterlockError) -> Failure:
        return Failure(f"{self.id} in {self.source} cannot fire: {error.message}", error.hint, self.source)

    def as_rule(self) -> Rule:
        """With its documentation, and nothing to run yet."""
        summary = self.message or f"matches the project's shield `{self.id.removeprefix('custom/')}`"
        why = self.why or f"It is one of this project's own rules, in {self.source}."
        return Rule(self.id, summary, why, self.fix or "Write it another way.", level=self.level)


def shields_of(policy: Policy) -> list[Shield]:
    return [_from_table(table) for table in policy.shields]


def _from_table(table: Table) -> Shield:
    query = {key: table[key] for key in ("rule", "constraints", "utils") if key in table}
    query |= {"rule": {"pattern": table["pattern"]}} if "pattern" in table else {}
    flaw = None
    if query and "rule" not in query:
        flaw = InterlockError(f"`{min(query)}` would be ignored", "It goes only with `pattern` or `rule`.")
    texts = {key: table.get(key, "") for key in ("language", "regex", "message", "fix", "why")}
    lists: dict[str, Any] = {key: tuple(table.get(key, ())) for key in ("paths", "blocks", "allows")}
    return Shield(
        f"custom/{table['id']}", POLICY_FILE, query=query, command=table.get("run", ""), flaw=flaw, **texts, **lists
    )
