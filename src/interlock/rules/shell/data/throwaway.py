"""Tells data that is plainly throw-away from data that may be someone's only copy, by its name."""

import posixpath
import re
from collections.abc import Iterable

_THROWAWAY = (
    r"(?:py|unit)?test(?:s|ing|db)?|te?mp(?:db|dir)?|mktemp|scratch|throwaway|disposable|ephemeral|e2e|ci|shadow"
)
_LIVE = ("prod", "production", "live", "staging")
_DATABASE_ENDINGS = (".sqlite", ".sqlite3", ".db", ".db3", ".duckdb", ".rdb", ".aof", ".mdb", ".ibd", ".wt")
_DATABASE_FILES = ("PG_VERSION", "ibdata1")
_PRIVATE_ENDINGS = (".env", ".envrc", ".dev.vars", ".tfstate", ".tfvars", ".pem", ".key", ".p12", ".jks", ".keystore")
_UPLOADS = ("uploads", "backups")
_REBUILT = (
    r"(?i).*(?:cache|venv).*|\.?(?:build|dist|out|output|target|bin|obj|coverage|vendor|vendored|deps|logs?|gen|generated)"
    r"|node_modules|site-packages|Pods|DerivedData|_build|env|Thumbs\.db|.*\.egg-info"
    r"|\.(?:next|nuxt|svelte-kit|turbo|gradle|tox|nox|terraform|yarn|pnpm-store|dart_tool|vs|idea|hypothesis|nx|angular)"
)


def is_throwaway(texts: Iterable[str]) -> bool:
    """Return whether a word in these names says so, as in `shop_test`, and none says that it is live."""
    words = [word.lower() for text in texts for word in re.findall(r"[eE]2[eE]|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]
    return any(re.fullmatch(_THROWAWAY, word) for word in words) and set(words).isdisjoint(_LIVE)


def is_throwaway_table(name: str) -> bool:
    """Return whether a table's name says so. `orders_test` and `tmp_orders` do, but `test_results` holds results."""
    schema, _, table = name.rpartition(".")
    words = [word for word in re.findall(r"e2e|[a-z]+", table.lower()) if word not in ("table", "tbl", "collection")]
    is_marked = is_throwaway([schema]) or is_throwaway(words[-1:]) or words[:1] in (["tmp"], ["temp"], ["scratch"])
    return is_marked and is_throwaway([name])


def is_rebuilt(path: str) -> bool:
    """Return whether a path in a repository is build output, a cache, installed packages or a test's own."""
    return any(re.fullmatch(_REBUILT, name) for name in path.split("/")) or is_throwaway([path])


def is_data(path: str) -> bool:
    """Return whether an ignored file is one that no build brings back: a database, a key, settings or an upload."""
    name = posixpath.basename(path)
    is_private = name.endswith(_PRIVATE_ENDINGS) or name.startswith(".env.")
    is_stored = name.endswith(_DATABASE_ENDINGS) or name in _DATABASE_FILES
    return (is_private or is_stored or not set(path.split("/")[:-1]).isdisjoint(_UPLOADS)) and not is_rebuilt(path)
