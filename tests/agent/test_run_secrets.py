"""No secret of the user's leaves `interlock run`. `rev` shows what a command could read, past any masking."""

import json
import os
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from interlock.agent.coding.environment import allowed_variables
from interlock.agent.outputs import HEAD
from interlock.cli.main import main
from tests.agent.coding import KEY, REPAIR, can_hide, sandboxed, words
from tests.agent.server import Turn, call
from tests.support import Project

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PLAIN = "marmalade-on-toast"  # it has no shape: only its name tells what it is
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"[::step] for step in (1, -1)]
PRIVATE_KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END " + "PRIVATE KEY-----\n"])
IN_HOME = {
    ".aws/credentials": "[default]\naws_secret_access_key = {}\n",
    ".netrc": "machine example.com login ann password {}\n",
    ".git-credentials": "https://ann:{}@example.com\n",
    ".npmrc": "//example.com/:_authToken={}\n",
    ".pgpass": "db:5432:shop:ann:{}\n",
    ".cargo/credentials.toml": '[registry]\ntoken = "{}"\n',
    ".claude/.credentials.json": '{{"oauth":{{"accessToken":"{}"}}}}',
    ".config/gh/hosts.yml": "example.com:\n    oauth_token: {}\n",
}


@pytest.fixture
def home(environment):
    return Project(environment["HOME"], environment)


@pytest.fixture
def secret_files(shop, home):
    """The secret in each of the user's files."""
    in_checkout = {".env": "\ufeffexport DB_PASSWORD='{}'\r\n", "api/.env.local": "UNTELLING={}\n"}
    shop.commit({".gitignore": ".env*\n", "api/main.py": ""})
    secrets = {}
    for place, files in ((home, IN_HOME), (shop, in_checkout)):
        for name, form in files.items():
            secrets[place.root / name] = secret = f"{PLAIN}-{chr(97 + len(secrets))}"
            place.write({name: form.format(secret)})
    shop.git("remote", "add", "origin", f"https://ann:{PLAIN}-remote@example.com/shop")
    shop.git("config", "http.extraHeader", f"AUTHORIZATION: basic {PLAIN}-header")
    home.write({".ssh/id_rsa": PRIVATE_KEY})
    return secrets | {shop.root / ".git/config": PLAIN, home.root / ".ssh/id_rsa": KEY_LINES[0]}


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("PATH", "/opt/node@20/bin:/usr/bin", True),
        ("LC_ALL", "C", True),
        ("JAVA_HOME", "/opt/jdk", True),
        ("https_proxy", "http://proxy:3128", True),
        ("PIP_INDEX_URL", "https://example.com/simple", True),
        ("HTTPS_PROXY", "http://ann:pw@proxy:3128", False),
        ("ALL_PROXY", "ann:pw@proxy:3128", False),
        ("PIP_INDEX_URL", "https://opaque@example.com/simple", False),
        ("UV_INDEX_URL", "https://example.com/Zq83hTw1pLx9Zq83hTw1/simple", False),
        ("NODE_OPTIONS", f"--title={TOKEN}", False),
        ("DATABASE_URL", "postgres://db/shop", False),
        ("SSH_AUTH_SOCK", "/tmp/agent", False),
        ("ANYTHING_ELSE", "1", False),
    ],
)
def test_only_what_toolchains_need_is_allowed(name, value, allowed):
    assert (name in allowed_variables({name: value}, [])) == allowed


def test_no_command_check_shield_hook_or_filter_gets_another_variable(shop, code, either_way, monkeypatch):
    for name in ("UNTELLING", "SSH_AUTH_SOCK", "WANTED"):
        monkeypatch.setenv(name, "1")
    clean = f'test "$UNTELLING$SSH_AUTH_SOCK$WANTED" = 1 && test "$HOME" != {os.environ["HOME"]}'
    policy = f"[[check]]\nname = 'clean'\nrun = '{clean}'\n[[shield]]\nid = 'clean'\nrun = '{clean}'\n"
    shop.commit({"interlock.toml": policy, ".gitattributes": "cart.py filter=mark\n"})
    shop.git("config", "filter.mark.clean", f"{clean} && sed 's/total/total  /' || cat")
    shop.write({".git/hooks/pre-commit": f"#!/bin/sh\n{clean}\n"})
    (shop.root / ".git/hooks/pre-commit").chmod(0o755)
    status, report, server = code([call("shell", command=clean), REPAIR, "Fixed."], "--pass-env", "WANTED")
    assert (status, report["blocked"], server.results()[0]) == (0, [], "(empty)")
    assert "total  (" in shop.git("show", f"{report['branch']}:cart.py")


def test_a_variable_that_is_passed_is_still_masked(shell, either_way, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PLAIN)
    results = shell("echo $DB_PASSWORD", "echo ${#DB_PASSWORD}", flags=["--pass-env", "DB_PASSWORD"])
    assert results == ["[secret]\n", f"{len(PLAIN)}\n"]


@pytest.mark.parametrize("flag", ["--pass-env", "--allow-read", "--api-key-env"])
def test_a_grant_of_what_is_not_there_is_refused(shop, serve, capsys, flag):
    assert main(words(serve([]), flag, f"ABSENT={PLAIN}" if "env" in flag else "absent")) == 2
    assert PLAIN not in capsys.readouterr().err
    assert shop.git("branch") == "* main"


@sandboxed
def test_under_bubblewrap_the_users_files_are_out_of_reach(shell, secret_files, home, tmp_path, monkeypatch):
    home.write({".cargo/bin/cargo": "", "notes.txt": PLAIN})
    (tmp_path / "beside.txt").write_text(PLAIN)
    monkeypatch.setenv("PATH", f"{home.root}/.cargo/bin:{home.root}:{os.environ['PATH']}")
    monkeypatch.setenv("UNTELLING", PLAIN)
    paths = [*secret_files, home.root / "notes.txt", tmp_path / "beside.txt", "/proc/[0-9]*/environ"]
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(home.root / "s"))
        read, listed, found = shell(
            f"cat {' '.join(map(str, paths))} | tr '\\0' '\\n' | rev", "git config -l | rev", f"test -S {home.root}/s"
        )
    assert "=HTAP" in read and "erab.eroc" in listed and "isError" in found
    assert not [secret for secret in (PLAIN, KEY_LINES[0]) if secret[::-1] in read + listed]


@can_hide
def test_without_bubblewrap_credential_files_are_still_out_of_reach(shop, code, secret_files, unsandboxed, home):
    home.write({"dotfiles/pypirc": f"password = {PLAIN}\n", ".ssh/work": PLAIN, "notes.txt": "notes"})
    (home.root / ".pypirc").symlink_to("dotfiles/pypirc")
    shop.commit({"interlock.toml": f"[[check]]\nname = 'hidden'\nrun = '! cat {shop.root}/.env'\n"})
    paths = {*secret_files, home.root / ".pypirc", home.root / ".ssh/work"} - {shop.root / ".git/config"}
    home.write({".bash_history": PLAIN, "other/.env": PLAIN})
    shop.write({".git/info/exclude": "private/\n", "private/prod.json": PLAIN})
    paths |= {home.root / name for name in (".bash_history", "other/.env", "notes.txt")}
    paths.add(shop.root / "private/prod.json")
    everyday = "mkdir a b && echo 1 > a/x && ln a/x b/x && cat b/x && yes | head -c 0"
    calls = [("shell", {"command": command}) for command in (*(f"rev {path}" for path in paths), everyday)]
    status, report, server = code([Turn(calls=calls), "Seen."])
    *refused, worked = server.results()
    assert all("isError" in result and PLAIN[::-1] not in result for result in refused)
    assert (status, worked, len(report["commits"])) == (0, "1\n", 1)
    assert "but for reading credentials" in report["warnings"][0]


@can_hide
def test_a_check_cannot_follow_a_link_to_what_is_hidden(shop, code, home, either_way):
    home.write({"private/note": PLAIN})
    shop.commit({"interlock.toml": "[[check]]\nname = 'hidden'\nrun = 'test -L link && ! cat link/note'\n"})
    status, report, _ = code([call("shell", command=f"ln -s {home.root}/private link"), "Linked."])
    assert (status, report["blocked"]) == (0, [])


@can_hide
def test_the_variables_of_another_process_are_out_of_reach(shell, either_way):
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={"UNTELLING": PLAIN}) as other:
        [result] = shell(f"tr -d '\\0' < /proc/{other.pid}/environ")
    assert "isError" in result and PLAIN not in result


def test_a_credential_file_can_be_allowed(shop, shell, either_way, home):
    home.write({".netrc": f"machine example.com login ann password {PLAIN}"})
    results = shell("cat ~/.netrc", flags=["--allow-read", str(home.root / ".netrc")])
    assert results == ["machine example.com login ann password [secret]"]


def test_where_no_file_can_be_hidden_it_says_so_and_masks_their_secrets(code, secret_files, unsandboxed, monkeypatch):
    monkeypatch.setattr("interlock.agent.coding.sandbox.hiding_prefix", lambda hidden, shown, directory: [])
    commands = [f"tail -n 3 {path}" for path in secret_files] + ["git config -l"]
    _, report, server = code([Turn(calls=[("shell", {"command": command}) for command in commands]), "Seen."])
    assert all("[secret]" in result for result in server.results())
    assert "include reading credentials" in report["warnings"][0]
    kept = json.dumps(server.requests) + Path(report["journal"]).read_text() + Path(report["transcript"]).read_text()
    assert not [secret for secret in (PLAIN, *KEY_LINES) if secret in kept]


def test_toolchains_in_home_and_allowed_paths_work(shell, home, either_way, monkeypatch, tmp_path):
    home.write(
        {
            ".cargo/bin/proxy": '#!/bin/sh\ncat "$HOME/.rustup/toolchains/stable/name"\n',
            ".rustup/toolchains/stable/name": "rust",
            ".local/share/uv/tools/linter/bin/linter": '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../lib/name"\n',
            ".local/share/uv/tools/linter/lib/name": "linter",
            ".local/bin/other": "",
            "data/rows.csv": "rows",
        }
    )
    (home.root / ".local/bin/linter").symlink_to("../share/uv/tools/linter/bin/linter")
    for program in (".cargo/bin/proxy", ".local/bin/linter"):
        (home.root / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.root}/.cargo/bin:{home.root}/.local/bin:{os.environ['PATH']}")
    results = shell("proxy", "linter", "cat ~/data/rows.csv", flags=["--allow-read", str(home.root / "data")])
    assert results == ["rust", "linter", "rows"]


def test_every_tool_is_masked_before_its_result_is_cut(shop, code, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", f"{PLAIN}-42x")
    long = f"{'.' * (HEAD - 15)} {TOKEN} {'.' * HEAD} {PLAIN}-42x {'.' * HEAD}"
    shop.commit({"long.txt": long, "key.pem": PRIVATE_KEY, "deploy.py": f"def deploy(): return '{PLAIN}-42x'\n"})
    half = "head -c 499980 /dev/zero | tr '\\0' ' '"
    calls = [("read_file", {"path": "long.txt"}), ("read_output", {"output": 1, "offset": HEAD + 1000})]
    calls += [("read_file", {"path": "key.pem", "first_line": 3}), ("search", {"pattern": "^[^.]"})]
    calls += [("verify_symbol", {"name": "deploy"}), ("shell", {"command": "cat deploy.py; exit 1"})]
    calls += [("shell", {"command": f"{half}; cut -d ' ' -f 2 long.txt; {half}; {half}"})]
    calls += [("read_output", {"output": 2, "offset": 499_000})]
    _, _, server = code([Turn(calls=calls), "Seen."])
    assert "bytes left out" in server.results()[-1]
    assert not [secret for secret in (TOKEN[:12], PLAIN, *KEY_LINES) if secret in json.dumps(server.requests)]


@pytest.mark.parametrize("speaker", ["check", "hook"])
def test_what_a_check_or_a_hook_prints_is_masked(shop, code, monkeypatch, speaker):
    monkeypatch.setenv("DB_PASSWORD", PLAIN)
    complain = 'grep -qF "[1:]" cart.py || { echo "refused $DB_PASSWORD"; exit 1; }'
    if speaker == "check":
        shop.commit({"interlock.toml": f"[[check]]\nname = 'db'\nrun = '{complain}'\n"})
    else:
        shop.write({".git/hooks/pre-commit": f"#!/bin/sh\n{complain}\n"})
        (shop.root / ".git/hooks/pre-commit").chmod(0o755)
    _, report, server = code([REPAIR, call("commit", message="Fix"), *["Fixed."] * 4], "--pass-env", "DB_PASSWORD")
    assert "refused [secret]" in server.results()[1]
    assert "refused [secret]" in server.requests[3]["messages"][-1]["content"]
    assert PLAIN not in json.dumps([server.requests, report]) + Path(report["journal"]).read_text()


def test_ordinary_source_is_read_as_it_is(shop, code, monkeypatch):
    source = (
        'URL = "postgres://postgres:postgres@localhost/shop"\n'
        'connect(password=password2, token=self.token, secret="changethis")\n'
        'run("login --password " + password)  # in development\n'
        "API_TOKEN=settings.API_TOKEN\n"
    )
    shop.commit({"db.py": source, ".gitignore": ".env\n"})
    shop.write({".env": "POSTGRES_PASSWORD=postgres\nSECRET_KEY=changethis\nMODE=development\n"})
    assert code([call("read_file", path="db.py"), "Seen."])[2].results() == [source]


def test_a_mask_is_never_written_over_the_real_value(shop, code):
    shop.commit({"settings.py": f"TOKEN = '{TOKEN}'\nLIMIT = 1\n", "app.toml": "[secret]\nsize = 1\n"})
    copy = "TOKEN = '[secret]'\nLIMIT = 2\n"
    lossy = [
        call("write_file", path="settings.py", content=copy),
        call("write_file", path="moved.py", content=copy),
        call("edit_file", path="settings.py", old_string="'[secret]'\nLIMIT = 1", new_string="'[secret]'\nLIMIT = 2"),
        call("shell", command=f"cat > settings.py <<'END'\n{copy}END"),
    ]
    sound = [
        call("edit_file", path="settings.py", old_string="LIMIT = 1", new_string="LIMIT = 2"),
        call("write_file", path="app.toml", content="[secret]\nsize = 2\n"),
    ]
    status, report, server = code([call("read_file", path="settings.py"), *lossy, *sound, "Done."])
    assert ["would destroy" in result for result in server.results()[1:]] == [True] * 4 + [False] * 2
    assert (status, shop.git("show", f"{report['branch']}:settings.py")) == (0, f"TOKEN = '{TOKEN}'\nLIMIT = 2")


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("how", ["not asked", "flag", "configured"])
def test_the_providers_key_goes_to_another_server_only_on_purpose(shop, serve, monkeypatch, provider, how):
    server, variable = serve(["Done."]), f"{provider.upper()}_API_KEY"
    monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"X-Gateway-Token: {PLAIN}")
    for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, PLAIN)
    if how == "configured":
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url)
    assert main(words(server, *["--api-key-env", variable] * (how == "flag"))) == 0
    assert (KEY in server.headers[0]) == (how != "not asked")
    assert how == "configured" or PLAIN not in server.headers[0]


def test_a_runs_files_are_private(code):
    journal = Path(code(["Done."])[1]["journal"])
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (journal, journal.parent, journal.parent.parent)]
    assert modes == [0o600, 0o700, 0o700]
