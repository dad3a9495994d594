"""A real model, served by llama.cpp on loopback, completes a tool round trip through each SDK."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from interlock.agent import FREE, Agent, Budget, Model

HERE = Path(__file__).parent
CACHE = HERE.parent / ".e2e" / "local-model"
# A model of 135M parameters needs to be shown.
SYSTEM = """\
Example:
user: What is the weather in Rome?
assistant: <tool_call>
{"name": "get_weather", "arguments": {"city": "Rome"}}
</tool_call>"""


@pytest.fixture(scope="module")
def llama_server():
    if program := shutil.which("llama-server") or shutil.which("llama-server", path=CACHE / "llama" / "bin"):
        return program
    if not shutil.which("micromamba"):
        pytest.fail("Put llama.cpp's llama-server on PATH, or micromamba to install it with.")
    subprocess.run(["micromamba", "create", "-qy", "-p", CACHE / "llama", "-c", "conda-forge", "llama.cpp"], check=True)
    return CACHE / "llama" / "bin" / "llama-server"


@pytest.fixture(scope="module")
def weights():
    path, python = CACHE / "smollm2.gguf", CACHE / "venv" / "bin" / "python"
    if not path.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "gguf", "huggingface_hub"], check=True)
        subprocess.run([python, HERE / "make_gguf.py", path.with_suffix(".part")], check=True)
        path.with_suffix(".part").rename(path)
    return path


@pytest.fixture(scope="module")
def address(llama_server, weights):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [llama_server, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "--offline", "--temp", "0"]
    command += ["--threads", "1", "--jinja", "--chat-template-file", HERE / "chat_with_tools.jinja"]
    with subprocess.Popen(command) as server:
        try:
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None, "llama-server ended before it was ready"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def is_up(url):
    try:
        urllib.request.urlopen(url, timeout=5).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(("provider", "path"), [("anthropic", ""), ("openai", "/v1")])
def test_a_tool_round_trip(address, provider, path):
    asked = []

    def get_weather(city: str) -> str:
        """Get the weather in a city."""
        asked.append(city)
        return f"It is 23 degrees and foggy in {city}."

    model = Model(f"{provider}:smollm2", base_url=address + path, api_key="none", price=FREE, max_tokens=200)
    agent = Agent(model, Budget(dollars=0, turns=5), system=SYSTEM, tools=[get_weather])
    outcome = agent.run("What is the weather in Paris?", watch=print)
    assert asked == ["Paris"]
    assert "23" in outcome.answer
    assert outcome.usage.cache_read > 0
