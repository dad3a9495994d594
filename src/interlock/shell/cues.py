"""Guesses from a line's words whether it may destroy data or reach a code host's settings, with no parser loaded."""

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_CLIENTS = """
    psql pgcli mysql mariadb mycli sqlite3 litecli duckdb sqlcmd clickhouse clickhouse-client cockroach cqlsh usql
    snowsql mongo mongosh redis-cli valkey-cli keydb-cli prisma wrangler turso pg:psql dbshell pg_restore
"""
_TOOLS = """
    dropdb pg_dropcluster mysqladmin mariadb-admin mongorestore drizzle-kit sequelize sequelize-cli typeorm
    knex alembic flask django django-admin manage.py rails rake artisan sail console symfony supabase dotnet dotnet-ef
    mix flyway liquibase diesel sqlx dbmate goose migrate atlas docker podman nerdctl docker-compose podman-compose
    terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst kubectl oc helm eksctl aws gcloud gsutil bq az
    doctl heroku fly flyctl firebase vercel railway neonctl pscale make just task composer turbo nx
"""
_VERBS = (
    *("drop", "reset", "flush", "destroy", "delete", "remove", "prune", "purge", "wipe", "nuke", "down"),
    *("fresh", "truncate", "clean", "zero", "rollback", "undo", "uninstall", "terminate", "replant", ":load"),
    *("--force", "--no-backup", "database update", "version 0"),
)
_EVERYDAY_SCRIPTS = (
    *("test", "t", "build", "lint", "dev", "start", "serve", "preview", "watch", "format", "fmt", "check"),
    *("typecheck", "type-check", "tsc", "vitest", "jest", "eslint", "prettier", "install", "i", "ci", "add"),
)


def may_destroy_data(line: str) -> bool:
    """Return whether a line names a database client, a tool and a verb of removal, or a script worth following."""
    words = _words(line)
    if not set(words).isdisjoint(_CLIENTS.split()) or "repo delete" in " ".join(words):
        return True
    if not set(words).isdisjoint(_TOOLS.split()) and _has_verb(" ".join(words)):
        return True
    after = (words[index + 1 : index + 3] for index, word in enumerate(words) if word in PACKAGE_MANAGERS)
    return any(not is_everyday_script(rest[-1] if rest[0] == "run" else rest[0]) for rest in after if rest)


def is_everyday_script(name: str) -> bool:
    """Return whether a script is one such as `test` or `build:web`, which a project means to be run at any time."""
    first, _, rest = name.partition(":")
    return first in _EVERYDAY_SCRIPTS and not _has_verb(rest)


def may_pass_review(line: str) -> bool:
    """Return whether a line may merge as an administrator, or change the protection of a branch."""
    text = line.lower()
    return "--admin" in text or "/protect" in text or "ruleset" in text or "protectionrule" in text


def _has_verb(text: str) -> bool:
    return any(verb in text for verb in _VERBS) or not {"rm", "rb"}.isdisjoint(text.split())


def _words(line: str) -> list[str]:
    """Split a line at whatever may stand around a program's name. Compiling a regex would take longer."""
    text = line.lower()
    for mark in "\"'`/\\=@;&|(){}<>,[]":
        text = text.replace(mark, " ")
    return [word.removesuffix(".exe") for word in text.split()]
