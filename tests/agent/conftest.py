from contextlib import ExitStack

import pytest

from interlock.agent import Agent, Budget, Model
from tests.agent.server import ScriptedServer


@pytest.fixture
def provider():
    """Tests of what differs between the APIs parametrize this."""
    return "anthropic"


@pytest.fixture
def serve(provider, environment, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # or each client loads every certificate, for plain HTTP
    with ExitStack() as servers:
        yield lambda script: servers.enter_context(ScriptedServer(script, provider))


@pytest.fixture
def run(serve):
    """Run an agent against a script. Gives the outcome and the server."""

    def run(script, budget=None, model=None, journal=None, **settings):
        server = serve(script)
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
