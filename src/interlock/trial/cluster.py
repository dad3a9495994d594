"""Runs on a Dask cluster. Each worker needs interlock, and the trial's folder at the same path."""

# mypy: allow-untyped-calls

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, Event, KilledWorker

from interlock.model.errors import InterlockError
from interlock.model.text import shorten
from interlock.trial.harness import Harness
from interlock.trial.result import Invalid, RunResult
from interlock.trial.workers import Attempt, LocalWorkers, Setup, TrialJob

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
_POLL_SECONDS = 1
_RESUME = "Finished runs are in the journal. Run this again to carry on."


class ClusterWorkers:
    def __init__(self, client: Any, slots: int | None) -> None:
        self._client = client
        self.slots: int = slots or sum(client.nthreads().values())

    def run(self, setup: Setup, job: TrialJob, stop: threading.Event) -> Attempt:
        name = f"interlock-run-{uuid.uuid4().hex}"
        with _explaining(f"finish {job}"):
            future = self._client.submit(_run_once, name, setup, job, key=name)
            if not self._wait(future, stop) or _worker_died(future):
                return Attempt(RunResult("lost"))
            attempt: Attempt = future.result()
            Event(name, self._client).clear()
            return attempt

    def probe(self, setup: Setup, harness: Harness) -> None:
        """Run the probes on every worker, since one with a stale token would spoil its share of the runs."""
        with _explaining("run the probes"):
            futures = {
                address: self._client.submit(LocalWorkers(1).probe, setup, harness, workers=[address], pure=False)
                for address in self._client.nthreads()
            }
            for address, future in futures.items():
                self._await_probe(address, future)

    def _await_probe(self, address: str, future: Any) -> None:
        while not _finishes_soon(future):
            if address not in self._client.nthreads():
                return
        try:
            if not _worker_died(future):
                future.result()
        except Invalid as error:
            raise Invalid(f"on the worker {address}, {error.message}", error.hint) from None

    def _wait(self, future: Any, stop: threading.Event) -> bool:
        last_staffed = time.monotonic()
        while not _finishes_soon(future):
            if stop.is_set():
                return False
            if self._client.nthreads():
                last_staffed = time.monotonic()
            elif time.monotonic() - last_staffed > SECONDS_WITHOUT_WORKERS:
                raise InterlockError("the cluster has no workers left", _RESUME)
        return True


@contextmanager
def connect(address: str, slots: int | None) -> Iterator[ClusterWorkers]:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a traceback for what we explain
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        hint = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        raise InterlockError(f"no Dask scheduler answers at {address}: {error}", hint) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise InterlockError(f"the cluster at {address} has no workers", f"Run: dask worker {address}") from None
        yield ClusterWorkers(client, slots)


@contextmanager
def _explaining(task: str) -> Iterator[None]:
    """Turn the many exceptions of a lost scheduler, or of a worker without interlock, into one error."""
    try:
        yield
    except InterlockError:
        raise
    except Exception as error:
        hint = f"Check that the scheduler is up and that each worker has this version of interlock. {_RESUME}"
        raise InterlockError(f"the cluster could not {task}: {shorten(str(error), 200)}", hint) from None


def _worker_died(future: Any) -> bool:
    return future.status == "error" and isinstance(future.exception(), KilledWorker)


def _finishes_soon(future: Any) -> bool:
    with suppress(TimeoutError, CancelledError):
        future.exception(timeout=_POLL_SECONDS)
    return bool(future.done())


def _run_once(name: str, setup: Setup, job: TrialJob) -> Attempt:
    """Run a job unless it was started before. Dask reruns a dead worker's tasks, with money that nobody reserved."""
    started = Event(name)
    if started.is_set():
        return Attempt(RunResult("lost"))
    started.set()
    return LocalWorkers(1).run(setup, job, threading.Event())
