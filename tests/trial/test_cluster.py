"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

# The first run on the doomed worker says so and hangs. A run is a grandchild of its worker, so it asks the environment.
HANG = 'if [ "$WORKER" = doomed ]; then echo > stuck; sleep 600; fi'


@pytest.fixture
def cluster(environment):
    """The scheduler's address, and each worker's process by its name."""
    with ExitStack() as stack:
        scheduler = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        address, workers = scheduler.scheduler_address, {}
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        for name in ("doomed", "healthy"):
            options = ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
            process = subprocess.Popen([*command, *options], env=os.environ | {"WORKER": name})
            workers[name] = stack.enter_context(process)
            stack.callback(process.kill)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_trial_probes_every_worker_and_survives_the_death_of_one(bench, cluster):
    address, workers = cluster
    bench.configure("[[probe]]\nrun = 'test $WORKER = healthy'\n")
    report = bench.trial("--cluster", address)
    assert (report.verdict, bench.calls()) == ("invalid", [])
    assert "on the worker tcp://127.0.0.1" in report.reason

    bench.configure(cap=0.5)
    bench.twist(HANG)
    bench.run("mkfifo", "stuck")
    kill_mid_run = lambda: bench.read("stuck") and workers["doomed"].kill()  # noqa: E731
    threading.Thread(target=kill_mid_run, daemon=True).start()
    report = bench.trial("--cluster", address)
    assert workers["doomed"].wait() == -signal.SIGKILL
    assert (report.verdict, report.runs["lost"], report.spent) == ("accept", 1, 3.7)
    reservations = [entry for entry in bench.journal() if entry["event"] == "reserve"]
    assert len(bench.calls()) == len(reservations) == 33

    bench.twist("exit 3")
    assert "crashed with exit status 3" in bench.trial("--cluster", address).reason


def test_an_address_that_is_no_schedulers_is_explained(bench):
    done = bench.main("trial", "trial.toml", "--candidate", "new", "--cluster", "nonsense://")
    assert done.status == 2
    assert "no Dask scheduler answers at nonsense://" in done.err
