import sqlite3
from pathlib import Path

from core import cart


def connect():
    database = sqlite3.connect(":memory:")
    for migration in sorted(Path(__file__).parent.parent.glob("migrations/*.sql")):
        database.executescript(migration.read_text())
    return database


def save(database, items):
    return database.execute("insert into orders (cents) values (?)", [cart.total(items)]).lastrowid
