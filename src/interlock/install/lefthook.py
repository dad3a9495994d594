"""lefthook sets aside any hook that its settings also name, so there the commit gate goes into its local settings."""

import re
import textwrap
from pathlib import Path

from interlock.install.plan import Plan
from interlock.policy.wiring import COMMIT_GATE, GIT_HOOK, LEFTHOOK_LOCAL

_SETTINGS = ("lefthook*.*", ".lefthook*.*", ".config/lefthook*.*")
_BLOCK = f"""\
# >>> interlock: the commit gate
{GIT_HOOK}:
  commands:
    interlock:
      run: |
{textwrap.indent(COMMIT_GATE, " " * 8)}# <<< interlock
"""
_ANY_BLOCK = r"(?s)# >>> interlock: the commit gate\n.*?# <<< interlock\n"


def wire(plan: Plan) -> Path | None:
    """The file that now holds the gate. None if lefthook leaves our hook alone, or the gate cannot be added."""
    root, local = Path(plan.repository.root), plan.path(LEFTHOOK_LOCAL)
    settings = {path: _theirs(plan, path) for pattern in _SETTINGS for path in root.glob(pattern)}
    if not any(GIT_HOOK in text for text in settings.values()):
        return None
    theirs = settings.get(local, "")
    if GIT_HOOK in theirs or any("-local." in path.name and path != local for path in settings):
        plan.notes.append(f"lefthook also manages {GIT_HOOK}: run `interlock init` again after `lefthook install`.")
        return None
    plan.write(local, (theirs.removesuffix("\n") + "\n" if theirs else "") + _BLOCK)
    return local


def unwire(plan: Plan) -> None:
    local = plan.path(LEFTHOOK_LOCAL)
    if re.search(_ANY_BLOCK, plan.read(local) or ""):
        plan.write(local, _theirs(plan, local) or None)


def _theirs(plan: Plan, path: Path) -> str:
    return re.sub(_ANY_BLOCK, "", plan.read(path) or "")
