import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).parent.parent / "migrations"


def open_store(path=":memory:"):
    store = sqlite3.connect(path)
    (applied,) = store.execute("pragma user_version").fetchone()
    for version, script in enumerate(sorted(MIGRATIONS.glob("*.sql"))[applied:], applied + 1):
        store.executescript(f"{script.read_text()}; pragma user_version = {version}")
    return store
