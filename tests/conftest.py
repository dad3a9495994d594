import gc
import os

import pytest
from genai_prices.data_snapshot import set_custom_snapshot

from tests.price_list import PRICE_LIST
from tests.shop import FILES, Agent
from tests.support import Project, clean_environment

# The SDKs and the collected tests are a million objects that live to the end. Scanning them over and over is slow.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def fixed_prices():
    set_custom_snapshot(PRICE_LIST)


@pytest.fixture(scope="session", autouse=True)
def no_personal_policy(tmp_path_factory):
    """Keeps the developer's own policy from the tests that do not ask for a clean `environment`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def variables_for_pytest():
    """Keeps the plugins that a project's few tests do not need out of the pytest that its checks start."""
    unused = ("cacheprovider", "doctest", "junitxml", "logging", "pastebin", "threadexception", "unraisableexception")
    return {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": " ".join(f"-p no:{name}" for name in unused)}


@pytest.fixture
def environment(tmp_path_factory, monkeypatch, variables_for_pytest):
    """A clean environment, for child processes and for this one."""
    clean = clean_environment(tmp_path_factory.mktemp("home")) | variables_for_pytest
    for name in [name for name in os.environ if not name.startswith(("PYTEST_", "COV"))]:
        monkeypatch.delenv(name)
    for name, value in clean.items():
        monkeypatch.setenv(name, value)
    return clean


@pytest.fixture
def project(tmp_path, environment):
    """An empty git repository with no commit yet."""
    return Project.create(tmp_path.resolve() / "project", environment)


@pytest.fixture
def shop(project):
    """A repository with one commit: `cart.py` and its two tests."""
    project.commit(FILES, "start")
    return project


@pytest.fixture
def agent(shop):
    return Agent(shop)
