"""Finds the statements that erase data in what is given to an SQL, Mongo or Redis client."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SQL_TEXT = r"(?s)--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?|(\$\w*\$).*?(?:\1|\Z)"
_SQL_END = r"(?im);|^[ \t]*(?:go[ \t]*$|(?=\\|\.\w)([^\n]*))"  # a client's own commands end with their line
_NAMES = r"(?P<names>[^\s,]+(?: ?, ?[^\s,]+)*)"
_DROPS_DATABASE = rf"drop (?:database|keyspace) (?:if exists )?{_NAMES}"
_ERASES = (
    rf"drop (?:table|schema|owned by) (?:if exists )?{_NAMES}",
    rf"truncate (?:table )?(?:only )?{_NAMES}",
    r"delete from (?:only )?(?P<names>\S+)(?: (?:as )?\w+)?(?: where (?:true|1|1 ?= ?1))?(?: returning .*)?$",
)
_CREATES = r"create (?:temp\w* |unlogged )?(?:table|database|schema) (?!if not exists)([^\s(]+)"
_COPIES = r"(?:insert into|create table) .{0,2000}?\bselect .{0,2000}?\bfrom (\S+)$"
_SWITCHES = r"(?:use|\\c|\\connect) (\S+)"
_MONGO_TEXT = r"""(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_MONGO_ERASES = r"\.(?:dropDatabase\(|drop\(|(?:deleteMany|remove)\(\s*(?:\{\s*\}\s*)?[,)])"
_MONGO_DATABASE = r"(?:\buse[ (]|getSiblingDB\()([\w-]+)"


class Erasure(NamedTuple):
    names: list[str]
    """The tables or databases."""
    database: str | None = None
    """The database that holds them, unless it is the one that the client connected to."""


def sql_erasures(script: str, *, can_roll_back: bool) -> list[Erasure]:
    """Return what a script erases, apart from what it made or copied first, or rolls back."""
    found: list[Erasure] = []
    replaceable: set[str] = set()
    database, begun_at = None, None
    for statement in _sql_statements(script):
        if switch := re.match(_SWITCHES, statement):
            database = switch[1]
        elif re.match(r"begin\b|start transaction", statement):
            begun_at = len(found)
        elif re.fullmatch(r"(?:commit|end|rollback)(?: transaction| work)?", statement):
            if statement.startswith("rollback") and can_roll_back and begun_at is not None:
                del found[begun_at:]
            begun_at = None
        elif erased := next(filter(None, (re.match(form, statement) for form in (_DROPS_DATABASE, *_ERASES))), None):
            names = [name for name in re.split(" ?, ?", erased["names"]) if name not in replaceable]
            found += [Erasure(names, "" if erased.re.pattern == _DROPS_DATABASE else database)] if names else []
        else:
            replaceable.update(made[1] for form in (_CREATES, _COPIES) if (made := re.match(form, statement)))
    return found


def _sql_statements(script: str) -> Iterator[str]:
    """Yield each statement in lower case, on one line, without comments, strings and the quotes of names."""
    code = re.sub(r'["`\[\]]', "", re.sub(_SQL_TEXT, " ", script))
    return (" ".join(statement.lower().split()) for statement in re.split(_SQL_END, code) if statement)


def mongo_erasures(script: str) -> Iterator[Erasure]:
    """Yield the databases and collections that a script drops or empties."""
    code = re.sub(_MONGO_TEXT, lambda text: name[1] if (name := re.fullmatch(r".([\w-]+).", text[0])) else "_", script)
    database = None
    for found in re.finditer(f"{_MONGO_DATABASE}|{_MONGO_ERASES}", code):
        if found[1]:
            database = found[1]
        else:
            yield Erasure(re.findall(r"[\w-]+", code[max(0, found.start() - 100) : found.start()])[-1:], database)


def flushes_redis(operands: list[str], script: str) -> bool:
    commands = [operands, *map(str.split, script.splitlines())]
    return any(words[0].lower() in ("flushall", "flushdb") for words in commands if words)
