"""Git's settings during a run: those that commands may read, and those that keep git's programs in the sandbox."""

import re
import shlex
from collections.abc import Iterable, Sequence

from interlock.agent.coding.environment import has_credential
from interlock.git.worktree import Setting

_READABLE = r"""(?x)
    core\.(?!askpass|sshcommand|gitproxy|fsmonitor).* | user\.(name|email)
  | (extensions|safe|init|index|filter|diff|merge|branch|hooks?)\..* | remote\..*\.(url|fetch|promisor)
"""


def readable(settings: Iterable[Setting], *scopes: str) -> list[Setting]:
    """Return the settings of these scopes that git needs to work locally, less any that holds a credential."""
    wanted = (setting for setting in settings if setting.scope in scopes and re.fullmatch(_READABLE, setting.key))
    return [setting for setting in wanted if not (has_credential(setting.key) or has_credential(setting.value))]


def as_file(settings: Iterable[Setting]) -> str:
    lines = []
    for _, key, value in settings:
        section, _, rest = key.partition(".")
        subsection, _, name = rest.rpartition(".")
        lines.append(f"[{section} {_quote(subsection)}]" if subsection else f"[{section}]")
        lines.append(f"\t{name} = {_quote(value)}")
    return "".join(f"{line}\n" for line in lines)


def confining_variables(settings: Sequence[Setting], sandbox: Sequence[str]) -> dict[str, str]:
    """Return variables under which interlock's own git calls run no hook, and each filter inside the sandbox.

    A hook or a filter may be a script in the worktree, which the agent can rewrite. Git LFS is not, and has to
    store its files among the user's, so it stays outside.
    """
    values = {setting.key: setting.value for setting in settings}
    overrides = [(setting.key, setting.value) for setting in readable(settings, "command")]
    overrides.append(("core.hooksPath", "/dev/null"))
    for key, command in values.items():
        if not command or re.match(r"git[- ]lfs ", command):
            continue
        if re.fullmatch(r"filter\..*\.process", key):
            overrides.append((key, shlex.join([*sandbox, "/bin/sh", "-c", command])))
        elif re.fullmatch(r"filter\..*\.(clean|smudge)", key):
            script = re.sub("%[%f]", lambda match: "%" if match[0] == "%%" else '"$1"', command)
            overrides.append((key, shlex.join([*sandbox, "/bin/sh", "-c", script, "sh"]).replace("%", "%%") + " %f"))
    variables = {"GIT_CONFIG_COUNT": str(len(overrides))}
    for number, (key, value) in enumerate(overrides):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
