"""The entries of `extends`: where a shared policy comes from, and where its copy is kept."""

import posixpath
import re
import zlib
from typing import NamedTuple

from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, PolicyError, without_credentials

_HOST = r"[a-z][a-z0-9+.-]*://(?:[^/#]*@)?(?:\[[^]/]*\]|[^/:@#]*)(?::\d*)?(?=/)|[^/:@]+@[^/:]+:|(?!.*://)"
_GIT = rf"git\+(?P<url>(?!-)(?:{_HOST})[^@#]+)(?:@(?P<revision>(?!-)[^#:\s]+))?(?:#(?P<path>.+))?"
_FORMS = "Write `git+URL`, `git+URL@REV#PATH`, or a path such as `../policies`."


class PolicySource(NamedTuple):
    """A policy file in a git repository or, with no `url`, on this disk."""

    url: str
    """With any credentials, which only git may be given."""
    revision: str
    path: str
    """From the root of its repository. On this disk, from the root of the one that extends it."""

    def __str__(self) -> str:
        if not self.url:
            return self.path
        revision = f"@{self.revision}" if self.revision else ""
        return without_credentials(f"git+{self.url}") + revision + ("" if self.path == POLICY_FILE else f"#{self.path}")

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def folder(self) -> str:
        """Where its copy is. The revision is no part of the name, so an upgrade reads as an edit."""
        place = str(self._replace(revision=""))
        words = re.findall(r"[a-z0-9]+", re.sub(r"\.git\b|interlock\.toml$|\.toml$", "", place.lower()))
        return f"{COPIES_FOLDER}/{'-'.join(words[-2:])[-40:] or 'policy'}-{zlib.crc32(place.encode()):08x}"

    @property
    def is_remote(self) -> bool:
        return bool(re.match(r"(?!file:)[^/]{2,}:", self.url))


def source_of(entry: str, parent: PolicySource | None = None) -> PolicySource:
    """Return what an entry names. A path in a shared policy starts at that policy's own directory."""
    if not entry.isprintable():
        raise PolicyError("an entry of `extends` holds a control character", _FORMS)
    if not entry.startswith("git+") and "://" not in entry:
        start = parent or PolicySource("", "", POLICY_FILE)
        source = start._replace(path=_policy_path(posixpath.join(posixpath.dirname(start.path), entry)))
    elif match := re.fullmatch(_GIT, entry):
        source = PolicySource(match["url"], match["revision"] or "", _policy_path(match["path"] or "."))
    else:  # it is not quoted, since nothing says which part of it is a password
        raise PolicyError("an entry of `extends` is neither a git URL nor a path", _FORMS)
    if source.url and source.path.startswith(("../", "/")):
        raise PolicyError(f"`{source}` lies outside its repository", "Name another repository by its git URL.")
    if parent and parent.is_remote and not source.is_remote:
        raise PolicyError(f"`{parent}` extends `{source}`, which is on this machine", "Name it by its public URL.")
    return source


def _policy_path(path: str) -> str:
    return posixpath.normpath(path if path.endswith(".toml") else posixpath.join(path, POLICY_FILE))
