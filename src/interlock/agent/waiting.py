"""Lets the loop, which is synchronous, wait for async code and for time, and be run from an event loop."""

import asyncio
import concurrent.futures
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, TypeVar

from interlock.model.errors import InterlockError

Value = TypeVar("Value")


class _Caller:
    """The event loop that awaits a run, and whether it still does."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.cancelled = threading.Event()
        self.awaited: concurrent.futures.Future[Any] | None = None


_caller: contextvars.ContextVar[_Caller | None] = contextvars.ContextVar("caller", default=None)


async def in_thread(work: Callable[[], Value]) -> Value:
    """Do a run's work in a thread of its own, with its async tools and hooks on this event loop.

    Cancelling returns at once. The thread ends at its next `stop_if_cancelled`, which comes before each call.
    """
    caller, context = _Caller(), contextvars.copy_context()
    context.run(_caller.set, caller)
    thread = concurrent.futures.ThreadPoolExecutor(1)  # the loop's own pool would limit how many runs go at a time
    try:
        return await caller.loop.run_in_executor(thread, context.run, work)
    except asyncio.CancelledError:
        caller.cancelled.set()
        if caller.awaited:
            caller.awaited.cancel()
        raise
    finally:
        thread.shutdown(wait=False)


def waited(value: Value | Awaitable[Value]) -> Value:
    """Return what a function of the user's gave, once it has been awaited if it needs that."""
    if not inspect.isawaitable(value):
        return value
    caller = _caller.get()
    loop = caller.loop if caller else _own_loop()
    if _running_loop() is loop:
        raise InterlockError("`run` was called from an async tool, and would wait for itself", "Await `arun` there.")
    future = asyncio.run_coroutine_threadsafe(_result_of(value), loop)
    try:
        if caller:
            caller.awaited = future
        stop_if_cancelled()
        return future.result()
    except concurrent.futures.CancelledError:
        raise asyncio.CancelledError from None  # which no handler of a tool's errors catches
    finally:
        future.cancel()


def pause(seconds: float) -> None:
    caller = _caller.get()
    (caller.cancelled if caller else threading.Event()).wait(seconds)
    stop_if_cancelled()


def stop_if_cancelled() -> None:
    if (caller := _caller.get()) and caller.cancelled.is_set():
        raise asyncio.CancelledError


async def _result_of(awaitable: Awaitable[Value]) -> Value:
    return await awaitable


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """Return the loop for runs that no loop awaits. There is one, since an async client is bound to its first."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="interlock-async-tools", daemon=True).start()
    return loop


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
