"""The environment variables and git settings that the agent's commands get. Both are allow-lists."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from interlock.git.worktree import Setting
from interlock.model.secrets import find_secrets

# Variables that name a toolchain's directory, and those that name files or directories which are read whole.
TOOLCHAIN_HOMES = """
    VIRTUAL_ENV UV_PROJECT_ENVIRONMENT CONDA_PREFIX PYENV_ROOT PYTHONHOME NVM_DIR VOLTA_HOME BUN_INSTALL PNPM_HOME
    CARGO_HOME RUSTUP_HOME GOROOT GOPATH JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME GRADLE_USER_HOME SDKMAN_DIR
    RBENV_ROOT GEM_HOME GEM_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR CUDA_HOME
"""
IMPORT_PATHS = """
    PYTHONPATH MYPYPATH NODE_PATH RUBYLIB PERL5LIB CLASSPATH CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
"""
DATA_PATHS = """
    GOMODCACHE DOTNET_ROOT ANDROID_HOME PRE_COMMIT_HOME PLAYWRIGHT_BROWSERS_PATH UV_PYTHON_INSTALL_DIR LOCALE_ARCHIVE
    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT CARGO_HTTP_CAINFO
"""
_SETTINGS = r"""(?x)
    LANG | LANGUAGE | LC_[A-Z]+ | TZ | TERM | NO_COLOR | USER | LOGNAME | SHELL | TMPDIR | CI | SOURCE_DATE_EPOCH
  | GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL) | GIT_CONFIG_NOSYSTEM
  | PYTHON(UTF8|IOENCODING|HASHSEED|WARNINGS|UNBUFFERED|NOUSERSITE) | PYTEST_ADDOPTS | DJANGO_SETTINGS_MODULE
  | (PYENV|RBENV|ASDF_\w+)_VERSION | CONDA_DEFAULT_ENV | UV_(PYTHON|OFFLINE|FROZEN|NO_SYNC) | NODE_(ENV|OPTIONS)
  | RUSTUP_TOOLCHAIN | RUSTFLAGS | RUST_BACKTRACE | CARGO_NET_OFFLINE | GO(FLAGS|TOOLCHAIN|OS|ARCH|PRIVATE|SUMDB)
  | CGO_ENABLED | CC | CXX | AR | (C|CXX|CPP|LD)FLAGS | SDKROOT | DEVELOPER_DIR | MACOSX_DEPLOYMENT_TARGET
"""
_ADDRESSES = r"""(?ix)
    (HTTPS?|ALL|NO)_PROXY | GOPROXY | NPM_CONFIG_REGISTRY | (PIP|UV)_(EXTRA_)?INDEX_URL | UV_(DEFAULT_)?INDEX
"""
# Where interlock's own git calls find the user's settings and sign a commit. Commands do not get these.
_OWN = r"""(?x)
    HOME | XDG_\w+_(HOME|DIR) | GIT_CONFIG_(GLOBAL|SYSTEM) | GIT_EXEC_PATH | EMAIL
  | GNUPGHOME | GPG_TTY | SSH_AUTH_SOCK | DISPLAY | WAYLAND_DISPLAY | DBUS_SESSION_BUS_ADDRESS
"""
# The first tells `interlock approve` that no person is here. The second keeps bytecode out of the commits.
_ALWAYS = {"AI_AGENT": "interlock", "PYTHONDONTWRITEBYTECODE": "1"}

_READABLE = r"""(?x)
    core\.(?!askpass|sshcommand|gitproxy|fsmonitor).* | user\.(name|email)
  | (extensions|safe|init|index|filter|diff|merge|branch|hooks?)\..* | remote\..*\.(url|fetch|promisor)
"""


def allowed_variables(variables: Mapping[str, str], passed: Sequence[str]) -> dict[str, str]:
    """Return what toolchains need, unless it holds a credential, and the variables that are `passed` on purpose."""
    return {name: value for name, value in variables.items() if name in passed or _is_allowed(name, value)} | _ALWAYS


def own_variables(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if re.fullmatch(_OWN, name)}


def has_credential(value: str) -> bool:
    """Return whether a setting holds a known shape of secret, or an address with a login, a query or a token in it."""
    login = r"https?://[^/\s]*@|(?:^|://)[^/\s]*:[^/\s]*@"
    return bool(find_secrets(value) or re.search(rf"{login}|://\S*(?:\?|/[\w-]*[A-Za-z0-9]{{16}})", value))


def _is_allowed(name: str, value: str) -> bool:
    if name in f"PATH {TOOLCHAIN_HOMES} {IMPORT_PATHS} {DATA_PATHS}".split():
        return True
    return bool(re.fullmatch(_SETTINGS, name) or re.fullmatch(_ADDRESSES, name)) and not has_credential(value)


def moved_import_paths(
    variables: Mapping[str, str], checkouts: Sequence[Path], worktree: Path, links: Path
) -> dict[str, str]:
    """Return the import paths, with each entry in a checkout's source led to the same place in the worktree.

    A package that is linked from NODE_PATH to a checkout gets a new link in the directory `links`, which goes first.
    """

    def move(entry: str) -> str:
        real = Path(entry).resolve()
        checkout = next((parent for parent in (real, *real.parents) if parent in checkouts), None)
        if checkout is None or not os.path.isabs(entry):
            return entry
        inside = real.relative_to(checkout)
        return entry if {"node_modules", "site-packages"} & set(inside.parts) else str(worktree / inside)

    names = variables.keys() & IMPORT_PATHS.split()
    moved = {name: ":".join(map(move, variables[name].split(":"))) for name in names}
    for directory in map(Path, filter(os.path.isabs, moved.get("NODE_PATH", "").split(":"))):
        for package in (*directory.glob("*"), *directory.glob("@*/*")):
            link = links / package.relative_to(directory)
            if (target := move(str(package))) != str(package) and not os.path.lexists(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(target)
    if links.exists():
        moved["NODE_PATH"] = f"{links}:{moved['NODE_PATH']}"
    return moved


@contextmanager
def environment_replaced(variables: Mapping[str, str]) -> Iterator[None]:
    """Give this process only these variables, so that nothing which a gate starts can inherit any other."""
    original = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(original)


def readable_git_settings(settings: Iterable[Setting], *scopes: str) -> list[Setting]:
    """Return the settings of these scopes that git needs to work locally, less any that holds a credential."""
    wanted = (setting for setting in settings if setting.scope in scopes and re.fullmatch(_READABLE, setting.key))
    return [setting for setting in wanted if not (has_credential(setting.key) or has_credential(setting.value))]


def as_git_config(settings: Iterable[Setting]) -> str:
    lines = []
    for _, key, value in settings:
        section, _, rest = key.partition(".")
        subsection, _, name = rest.rpartition(".")
        lines.append(f"[{section} {_quote(subsection)}]" if subsection else f"[{section}]")
        lines.append(f"\t{name} = {_quote(value)}")
    return "".join(f"{line}\n" for line in lines)


def git_sandbox_variables(settings: Sequence[Setting], sandbox: Sequence[str]) -> dict[str, str]:
    """Return variables under which interlock's own git calls run no hook, and each filter inside the sandbox.

    A hook or a filter may be a script in the worktree, which the agent can rewrite. Git LFS is not, and has to
    store its files among the user's, so it stays outside.
    """
    values = {setting.key: setting.value for setting in settings}
    overrides = [(setting.key, setting.value) for setting in readable_git_settings(settings, "command")]
    overrides.append(("core.hooksPath", "/dev/null"))
    for key, command in values.items():
        if not command or re.match(r"git[- ]lfs ", command):
            continue
        if re.fullmatch(r"filter\..*\.process", key):
            overrides.append((key, shlex.join([*sandbox, "/bin/sh", "-c", command])))
        elif re.fullmatch(r"filter\..*\.(clean|smudge)", key):
            script = re.sub("%[%f]", lambda match: "%" if match[0] == "%%" else '"$1"', command)
            overrides.append((key, shlex.join([*sandbox, "/bin/sh", "-c", script, "sh"]).replace("%", "%%") + " %f"))
    variables = {"GIT_CONFIG_COUNT": str(len(overrides))}
    for number, (key, value) in enumerate(overrides):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
