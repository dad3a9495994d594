"""Parses the languages' data files before a wheel is built, so that a read-only installation has their cache."""

from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ParseLanguages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        run_path(str(Path(self.root, "src/interlock/languages/catalogue.py")))
