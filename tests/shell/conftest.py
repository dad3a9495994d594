from functools import cache

import pytest

from interlock.codebase.checkout import Checkout
from interlock.git.repository import Repository
from tests.shell.states import BUILDERS, MADE_BY_AGENT
from tests.support import Project, clean_environment


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    @cache
    def build(builder):
        folder = tmp_path_factory.mktemp("commands").resolve()
        (folder / "home").mkdir()
        project = Project.create(folder / "project", clean_environment(folder / "home"))
        builder(project)
        return project

    return build


@pytest.fixture
def checkout_in(built, environment, monkeypatch):
    """A fresh `Checkout` of the repository in a named state."""

    def checkout(state="dirty"):
        project = built(BUILDERS[state])
        monkeypatch.setenv("HOME", project.environment["HOME"])
        root = str(project.root)
        return Checkout(Repository.containing(root), root, MADE_BY_AGENT.get(state, frozenset()))

    return checkout
