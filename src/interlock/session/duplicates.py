"""Detects an event that a client has already sent to another hook, such as a plugin's, so that it is judged once.

Settings do not show which hooks a client has loaded, so the first hook to receive an event is the one that judges it.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from interlock.session.calls import checksum
from interlock.session.checkouts import checkout_of
from interlock.session.context import Session
from interlock.session.store import DamagedStateError, StateStore
from interlock.session.turn import store_of

_FILE = "hooks.json"


class Delivery(NamedTuple):
    is_duplicate: bool
    """Whether another hook has taken this very event."""
    origins: Sequence[str]
    """Where each hook that has run in this session is wired."""


def record_delivery(session: Session, origin: str, subject: str, seconds: Callable[[], float]) -> Delivery:
    """Record that a hook got an event. `seconds` gives the time within which the other hooks will get it too.

    If that cannot be recorded, each hook judges the event, and its gate reports the state of the store.
    """
    repository = checkout_of(session._replace(folder=session.project or session.folder))
    if repository is None:
        return Delivery(False, [origin])
    store = store_of(repository, session.id)
    try:
        if store.load(_FILE).get("origins") == [origin]:
            return Delivery(False, [origin])
        with store.locked("hooks.lock"), store.reading(_FILE):
            return _record(store, origin, f"{checksum(subject):08x}", seconds())
    except DamagedStateError:
        store.remove(_FILE)
    except OSError:
        pass
    return Delivery(False, [origin])


def _record(store: StateStore, origin: str, key: str, seconds: float) -> Delivery:
    saved, now = store.load(_FILE), time.time()
    recent = {name: event for name, event in saved.get("events", {}).items() if event["until"] > now}
    # A hook that gets the same payload again has been sent a new event.
    is_duplicate = key in recent and origin not in recent[key]["origins"]
    if is_duplicate:
        recent[key]["origins"].append(origin)
    else:
        recent[key] = {"origins": [origin], "until": now + seconds}
    origins = sorted({*saved.get("origins", []), origin})
    store.save(_FILE, {"origins": origins, "events": recent})
    return Delivery(is_duplicate, origins)
