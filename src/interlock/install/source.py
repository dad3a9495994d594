"""Where this copy of interlock came from, so that a message or a CI job can say how to install it."""

import json
import os
import re
import shlex
import sys
from importlib import metadata, util
from typing import Any, NamedTuple
from urllib.parse import unquote

from interlock.git.repository import Repository
from interlock.policy.settings import without_credentials

PLACEHOLDER_URL = "git+https://example.com/OWNER/interlock@COMMIT"
_SERVER = r"https?://(?:[^/]*@)?([\w.:-]+)/|ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):"
_REMOTE = rf"(?:{_SERVER})([\w./~-]+?)(?:\.git)?/?"


class GitRemote(NamedTuple):
    host: str
    name: str

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.name}"


def remote_of(repository: Repository) -> GitRemote | None:
    """Return where a repository's `origin` is, if that is on a server. Its credentials are left behind."""
    match = re.fullmatch(_REMOTE, repository.setting("remote.origin.url") or "")
    return GitRemote(match[1] or match[2] or match[3], match[4]) if match else None


def install_url() -> str:
    """Return the git URL and commit from which another machine can install this version, or else a placeholder."""
    origin = _origin()
    url = origin.get("url", "")
    if origin.get("vcs_info", {}).get("vcs") == "git" and not url.startswith("file:"):
        return without_credentials(f"git+{url}") + f"@{origin['vcs_info']['commit_id']}"
    folder = os.path.realpath(unquote(url.removeprefix("file://"))) if url.startswith("file://") else ""
    checkout = Repository.containing(folder) if folder else None
    if checkout and checkout.root == folder and (remote := remote_of(checkout)) and (commit := checkout.head()):
        return f"git+{remote.url}@{commit}"
    return PLACEHOLDER_URL


def _origin() -> dict[str, Any]:
    return dict(json.loads(metadata.distribution("interlock").read_text("direct_url.json") or "{}"))


def install_command(extra: str) -> str:
    """interlock is not on PyPI, so the command names the path or git URL that the installer recorded."""
    origin = _origin()
    url = origin.get("url", "PATH_OR_GIT_URL")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{url}"
    python = shlex.quote(sys.executable)
    installer = f"{python} -m pip install" if util.find_spec("pip") else f"uv pip install --python {python}"
    return f"{installer} {shlex.quote(f'interlock[{extra}] @ {url}')}"
