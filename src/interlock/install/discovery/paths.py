"""A suite's `paths`: every file but those of other projects that it never names, directly or through another."""

import posixpath
import re
from functools import cached_property

from interlock.codebase.tree import Tree
from interlock.git.command import Git
from interlock.install.discovery.projects import folders_with, is_inside, is_own_project, manifest
from interlock.model.paths import join

_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod", "Cargo.toml", "pom.xml")


class Dependencies:
    """Which of a repository's projects name which others."""

    def __init__(self, tree: Tree, git: Git) -> None:
        self.tree = tree
        self.git = git
        self._named: dict[str, set[str]] = {}

    def paths_for(self, folder: str) -> list[str]:
        """Return the globs for the suite in a folder. Empty if any file may matter to it."""
        if not folder or any(re.search(r"[][*?{}]", each) for each in self._projects):
            return []
        reached = [folder]
        for each in reached:
            reached += sorted(self._named_by(each).difference(reached))
        apart = {each for each in self._projects if not any(_overlap(each, other) for other in reached)}
        outermost = sorted(
            each for each in apart if not any(each != other and is_inside(each, other) for other in apart)
        )
        return ["**", *(f"!{each}/**" for each in outermost)] if outermost else []

    @cached_property
    def _projects(self) -> set[str]:
        return set(filter(is_own_project, folders_with(self.tree, *_MANIFESTS))) - {""}

    @cached_property
    def _signs(self) -> dict[str, set[str]]:
        """The texts by which a file names each project: a path to it, or its package's name."""
        signs = {}
        for folder in self._projects:
            base = posixpath.basename(folder)
            paths = (
                f"../{base}",
                f"{folder}/",
                f'"{base}"',
                f"'{base}'",
                f">{base}<",
                f"from {base}",
                f"import {base}",
            )
            signs[folder] = {*paths, *self._package_names(folder)}
        return signs

    def _package_names(self, folder: str) -> set[str]:
        names = set(re.findall(r"(?m)^module\s+(\S+)", self.tree.text(join(folder, "go.mod")) or ""))
        if name := manifest(self.tree, folder, "package.json").get("name"):
            names |= {f"{quote}{name}{end}" for quote in "\"'" for end in (quote, "/")}
        for keys in (("project",), ("tool", "poetry")):
            if name := str(manifest(self.tree, folder, "pyproject.toml", *keys).get("name", "")):
                module = name.replace("-", "_")
                names |= {f'"{name}', f"{name} = ", f"from {module}", f"import {module}"}
        return {name for name in names if name.isprintable()}

    def _named_by(self, folder: str) -> set[str]:
        if folder not in self._named:
            patterns = [word for signs in self._signs.values() for sign in sorted(signs) for word in ("-e", sign)]
            options = ("--untracked", "--no-color", "--no-line-number", "--no-column", "-hIF")
            text = self.git.text("grep", *options, *patterns, "--", f"./{folder}", allow=[1]) if patterns else ""
            self._named[folder] = {each for each, signs in self._signs.items() if any(sign in text for sign in signs)}
        return self._named[folder]


def _overlap(one: str, other: str) -> bool:
    return is_inside(one, other) or is_inside(other, one)
