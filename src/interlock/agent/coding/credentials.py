"""Finds the user's credential files, to hide them, and the secrets' values, to mask them wherever they turn up."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from interlock.git.worktree import Worktree
from interlock.model.secrets import parse_dotenv, secret_values
from interlock.model.text import decode
from interlock.runner.inventory import DOTENV

_IN_HOME = """
    .ssh/id_* .ssh/*.pem .ssh/*_key .aws/credentials .aws/sso/cache/* .netrc .git-credentials .pgpass .my.cnf .env
    .npmrc .yarnrc.yml .pypirc .pip/pip.conf .cargo/credentials* .gem/credentials .m2/settings.xml .vault-token
    .gradle/gradle.properties .docker/config.json .kube/config .terraform.d/credentials.tfrc.json .azure/*token*
    .cache/huggingface/token .claude.json .claude/.credentials.json .claude/settings*.json .codex/auth.json
    .codex/config.toml .gemini/.env .gemini/oauth_creds.json .gemini/settings.json .cursor/mcp.json .copilot/*.json
    .local/share/opencode/auth.json .bashrc .bash_profile .profile .zshrc .zshenv
"""
_IN_CONFIG = (
    "git/credentials gh/hosts.yml gcloud/*credentials.json github-copilot/*.json pip/pip.conf pypoetry/auth.toml"
)
_HOME_DIRECTORIES = ".ssh .aws .azure .gnupg .password-store .config/gcloud .local/share/keyrings Library/Keychains"
_PRIVATE_NAME = r"(?i)\.(npmrc|netrc|pypirc|mcp\.json)|.*(secret|credential|\.local\.).*|.*\.(pem|key|tfvars)"
_MOST_BYTES = 1_000_000
_SHORTEST = 6  # a shorter value would be masked wherever it happens to occur
# A name and its value, in JSON, YAML, TOML, INI, XML, .netrc or a shell script.
_PAIR = r"""(?<![\w.-])([\w.-]++)["']?(?:[ \t]*[:=>][ \t]*|(?<=password)\s+)(?=["']?([^\s"'<,]{1,4000}))"""
_LOGIN = r"://(?:[^\s:/@]*:([^\s/]+)|([^\s:/@]{16,}))@"


def known_secrets(variables: Mapping[str, str], worktree: Worktree) -> set[str]:
    """Return the secrets in these variables, git's settings, the checkout's own files and well-known files.

    A value that only may be a secret, such as the password `postgres`, is left out if the committed files hold it:
    to mask it would mangle them.
    """
    pairs = list(variables.items())
    for _, key, value in worktree.settings():
        pairs += [(key, value), ("", key)]  # `url.BASE.insteadOf` may have a login in its name
        if key.endswith(".extraheader"):
            pairs.append(("token", value.rpartition(" ")[2]))
    possible = {token for value in variables.values() for token in _opaque_tokens(value)}
    certain = set(_key_lines(worktree.repository.root, worktree.files_holding("PRIVATE KEY")))
    for path, text in _read(_credential_files(worktree)):
        pairs += [("", text), *re.findall(_PAIR, text)]
        possible.update(_opaque_tokens(text))
        if DOTENV.search(path.name):
            pairs += parse_dotenv(text).items()
            possible.update(value for value in parse_dotenv(text).values() if re.fullmatch(r"[^/.\s]\S{11,}", value))
        elif path.name == ".pgpass":
            pairs += [("password", line.split(":", 4)[-1]) for line in text.splitlines()]
    for value in {value for name, text in pairs for value in _secrets_in(name, text)}:
        is_words = re.fullmatch(r"[A-Za-z_.-]{,24}\d{,4}|\d+", value)
        (possible if is_words else certain).update(filter(None, value.splitlines()))
    return {value for value in certain | (possible - worktree.find_committed(possible)) if len(value) >= _SHORTEST}


def credential_paths(worktree: Worktree) -> list[Path]:
    """Return the files that hold credentials, and the directories that hold little else."""
    directories = [Path.home() / name for name in _HOME_DIRECTORIES.split()]
    files = [*_credential_files(worktree), Path.home() / ".gitconfig"]
    return [*filter(os.path.isdir, directories), *filter(os.path.isfile, files)]


def _secrets_in(name: str, text: str) -> set[str]:
    logins = {password or token for password, token in re.findall(_LOGIN, text)}
    return secret_values({name: text}) | logins | set(map(unquote, logins))


def _opaque_tokens(text: str) -> Iterator[str]:
    """Yield each word with a long run of letters and digits, which may be a key under a name that does not say so."""
    for word in re.findall(r"(?<![\w+/-])[\w+][\w+/-]{11,}", text):
        runs = re.findall(r"[A-Za-z0-9]{12,}", word)
        if any(not (run.isalpha() or run.isdigit()) for run in runs):
            yield word


def _key_lines(root: str, names: Iterable[str]) -> Iterator[str]:
    """Yield the lines of committed private keys, which have no shape once a tool shows only some of them."""
    for _, text in _read(Path(root, name) for name in names):
        for body in re.findall(r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.{,8000}?)-----END", text):
            yield from re.findall(r"[A-Za-z0-9+/=]{40,}", body)


def _credential_files(worktree: Worktree) -> Iterator[Path]:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    for directory, patterns in ((Path.home(), _IN_HOME), (config, _IN_CONFIG)):
        for pattern in patterns.split():
            yield from directory.glob(pattern)
    for name in ("GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "KUBECONFIG", "NETRC"):
        if name in os.environ:
            yield Path(os.environ[name])
    for path in map(Path, worktree.left_out()):
        for file in (path, *path.glob("*")):
            if DOTENV.search(file.name) or re.fullmatch(_PRIVATE_NAME, file.name):
                yield file


def _read(paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    for path in paths:
        with suppress(PermissionError):  # then no command can read it either
            if path.is_file() and path.stat().st_size <= _MOST_BYTES:
                yield path, decode(path.read_bytes())
