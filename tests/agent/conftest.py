import json
import shutil
from contextlib import ExitStack

import pytest

from interlock.agent import Agent, Budget, Model
from interlock.cli.main import main
from tests.agent.coding import BROKEN, EMPTY, KEY, TESTS, sandboxed, words
from tests.agent.server import ScriptedServer, Turn


@pytest.fixture
def provider():
    """Tests of what differs between the APIs parametrize this."""
    return "anthropic"


@pytest.fixture
def serve(provider, environment, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # or each client loads every certificate, for plain HTTP
    with ExitStack() as servers:
        yield lambda script, window=None: servers.enter_context(ScriptedServer(script, provider, window))


@pytest.fixture
def run(serve):
    """Run an agent against a script. Gives the outcome and the server."""

    def run(script, budget=None, model=None, journal=None, window=None, **settings):
        server = serve(script, window)
        agent = Agent(Model(server.name, base_url=server.url, **model or {}), budget or Budget(5), **settings)
        return agent.run("Do the task.", journal=journal), server

    return run


@pytest.fixture
def note():
    """A tool that keeps what it was called with."""

    def note(text: str) -> str:
        """Write a note."""
        note.taken.append(text)
        return f"noted {text}"

    note.taken = []
    return note


@pytest.fixture
def shop(project, monkeypatch):
    project.commit({"cart.py": BROKEN, "test_cart.py": TESTS, "trim.py": f"open('test_cart.py', 'w').write({EMPTY!r})"})
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    return project


@pytest.fixture
def unsandboxed(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **more: None if name == "bwrap" else which(name, **more))


@pytest.fixture
def code(shop, serve, capsys):
    """Gives the exit status, the JSON report and the server."""

    def code(script, *more):
        server = serve(script)
        status = main(words(server, "--format", "json", *more))
        printed = capsys.readouterr()
        assert printed.out, printed.err
        return status, json.loads(printed.out), server

    return code


@pytest.fixture(params=[pytest.param(True, marks=sandboxed, id="bubblewrap"), pytest.param(False, id="no sandbox")])
def either_way(request):
    """Runs a test with bubblewrap and without it."""
    if not request.param:
        request.getfixturevalue("unsandboxed")


@pytest.fixture
def shell(code):
    """Gives what the model is sent for each command."""

    def shell(*commands, flags=()):
        _, _, server = code([Turn(calls=[("shell", {"command": command}) for command in commands]), "Seen."], *flags)
        return server.results()

    return shell
