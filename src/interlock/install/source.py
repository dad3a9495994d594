"""Where this copy of interlock came from, so that a message can say how to install more of it."""

import json
import shlex
import sys
from importlib import metadata, util


def install_command(extra: str) -> str:
    """interlock is not on PyPI, so the command names the path or git URL that the installer recorded."""
    origin = json.loads(metadata.distribution("interlock").read_text("direct_url.json") or "{}")
    url = origin.get("url", "PATH_OR_GIT_URL")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{url}"
    python = shlex.quote(sys.executable)
    installer = f"{python} -m pip install" if util.find_spec("pip") else f"uv pip install --python {python}"
    return f"{installer} {shlex.quote(f'interlock[{extra}] @ {url}')}"
