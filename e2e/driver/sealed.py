"""Runs inside a new network namespace: serves the scripted model, starts the client, and prints what happened."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from model import ScriptedModel

SECONDS = 240


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if {link["ifname"] for link in links if link} != {"lo"}:
        sys.exit(f"Refusing to run with more than loopback: {socket.if_nameindex()}")
    job = json.load(sys.stdin)
    model = ScriptedModel(job["steps"], job.get("openings", ()))
    threading.Thread(target=model.serve_forever, daemon=True).start()
    with tempfile.TemporaryFile("w+", errors="replace") as screen:
        status = next(filter(None, (run(command, job, screen) for command in job["commands"])), 0)
        screen.seek(0)
        json.dump({"status": status, "shown": screen.read(), "requests": model.requests}, sys.stdout)


def run(command, job, screen):
    streams = {"stdin": subprocess.DEVNULL, "stdout": screen, "stderr": screen}
    client = subprocess.Popen(command, cwd=job["cwd"], env=job["environment"], process_group=0, **streams)
    with suppress(subprocess.TimeoutExpired):
        client.wait(SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(client.pid, signal.SIGKILL)
    return client.wait()


if __name__ == "__main__":
    main()
