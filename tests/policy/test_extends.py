"""Shared policies: how they combine, `interlock update`, and what the gates make of a change to the copy."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import interlock
from interlock.approvals import grant
from interlock.cli.main import main
from interlock.engine.policies import policy_of
from interlock.git.repository import Repository
from interlock.install.update import update
from interlock.model.errors import InterlockError
from interlock.policy.load import as_copy
from interlock.policy.sources import source_of
from tests.judging import comparison_of, findings_of, verdict_on
from tests.shop import Agent, rules_of
from tests.support import Project

NO_PRINT = '[[shield]]\nid = "no-print"\nlanguage = "python"\npattern = "print($$$)"\n'
RULE = "id: no-exit\nlanguage: python\nrule: {pattern: exit($A)}\n"
EXTENDS = 'extends = ["../org"]\n'
COPY = source_of("../org").folder
PRINTS = {"a.py": "print(1)\n"}


def shared(text, entry="../org"):
    source = source_of(entry)
    return {f"{source.folder}/interlock.toml": as_copy(source, text, [])}


def loaded(files):
    return policy_of(comparison_of(files, {}).old)


@pytest.mark.parametrize(
    ("entry", "parent", "shown"),
    [
        (
            "git+https://me:pw@example.com:8/a/b.git@feature/x#py",
            None,
            "git+https://example.com:8/a/b.git@feature/x#py/interlock.toml",
        ),
        ("git+https://token@example.com/a", None, "git+https://example.com/a"),
        ("git+ssh://git:pw@example.com/a@v1", None, "git+ssh://git@example.com/a@v1"),
        ("git+git@example.com:a/b@v1#x.toml", None, "git+git@example.com:a/b@v1#x.toml"),
        ("../base.toml", "git+https://example.com/a@v1#py", "git+https://example.com/a@v1#base.toml"),
        ("../base/", "../org", "../base/interlock.toml"),
    ],
)
def test_a_source_is_shown_without_credentials(entry, parent, shown):
    assert str(source_of(entry, parent and source_of(parent))) == shown


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("https://me:hunter2@example.com/a", "neither"),
        ("git+https://me:hunter2/x@example.com/a", "neither"),
        ("git+--upload-pack=x", "neither"),
        ("git+https://example.com/a@--x", "neither"),
        ("a\nb", "control character"),
        ("../x", "outside its repository"),
        ("/etc/x.toml", "outside its repository"),
        ("git+file:///srv/x", "on this machine"),
    ],
)
def test_a_bad_entry_is_refused(entry, said):
    with pytest.raises(InterlockError, match=said) as error:
        source_of(entry, source_of("git+https://example.com/a"))
    assert "hunter2" not in error.value.message


def test_how_policies_combine():
    org = 'preset = "strict"\non_error = "warn"\nprotect = ["a"]\n[rules]\n"shape/complexity" = {limit = 5}\n'
    own = 'preset = "recommended"\nprotect = ["b"]\n[rules]\n"shape/complexity" = "warn"\n"custom/no-print" = "warn"\n'
    policy = loaded({"interlock.toml": EXTENDS + own, **shared(org + NO_PRINT)})
    assert (policy.preset, policy.on_error, policy.protect) == ("strict", "block", ["a", "b"])
    assert policy.setting("shape/complexity") == {"limit": 5, "level": "warn"}
    assert policy.level("custom/no-print") == "warn"


def test_a_policy_that_is_reached_twice_counts_once_and_first():
    files = {"interlock.toml": 'extends = ["../a", "../b"]'} | shared('[rules]\n"tests/deleted" = "off"', "../base")
    files |= shared('extends = ["../base"]\n[rules]\n"tests/deleted" = "warn"', "../a")
    assert loaded(files | shared('extends = ["../base"]', "../b")).level("tests/deleted") == "warn"


@pytest.mark.parametrize(
    ("own", "copies", "said"),
    [
        (EXTENDS, {}, "copy .* is missing"),
        (EXTENDS, shared(EXTENDS), "cycle: ../org/interlock.toml -> ../org/interlock.toml"),
        (EXTENDS, shared("protekt = []"), "interlock.toml:4: unknown key"),
        (EXTENDS + '[rules]\n"custom/no-prnt" = "warn"', shared(NO_PRINT), "interlock.toml:3: unknown rule"),
        ('extends = ["git+/a@v2"]', shared("", "git+/a@v1"), "not a copy of that"),
        ('extends = ["git+/a@v1", "git+/a@v2"]', shared("", "git+/a@v1"), "reaches both"),
    ],
)
def test_a_policy_that_does_not_load_says_why(own, copies, said):
    with pytest.raises(InterlockError, match=said):
        loaded({"interlock.toml": own, **copies})


ORG = f'protect = ["a"]\nshield_dirs = ["lint"]\n{NO_PRINT}'
RULE_FILE, POLICY = f"{COPY}/lint/a.yml", f"{COPY}/interlock.toml"


@pytest.mark.parametrize(
    ("after", "places"),
    [
        (shared(ORG.replace('["a"]', "[]")), [POLICY]),
        (shared(ORG.replace("print(", "echo(")), [POLICY]),
        (shared(ORG.replace('["lint"]', "[]")), [POLICY]),
        ({"interlock.toml": EXTENDS + '[rules]\n"custom/no-print" = "off"'}, ["interlock.toml"]),
        ({"interlock.toml": EXTENDS + 'protect = ["!a"]'}, ["interlock.toml"]),
        ({"interlock.toml": EXTENDS + NO_PRINT + 'paths = ["x"]'}, ["interlock.toml"]),
        ({"interlock.toml": ""}, ["interlock.toml"] * 4),
        ({RULE_FILE: RULE + "severity: warning\n"}, [RULE_FILE]),
        ({RULE_FILE: RULE + "ignores: [src]\n"}, [RULE_FILE]),
        ({RULE_FILE: RULE.replace("$A", "9")}, [RULE_FILE]),
        ({RULE_FILE: RULE.replace("no-exit", "other")}, [RULE_FILE]),
        ({RULE_FILE: RULE + "message: Return.\n"}, []),
        ({RULE_FILE: None, f"{COPY}/rules/b.yml": RULE, **shared(ORG.replace("lint", "rules"))}, []),
        (shared(ORG.replace('["a"]', '["a", "b"]')), []),
        ({"interlock.toml": EXTENDS + 'protect = ["b"]\npreset = "strict"'}, []),
    ],
)
def test_a_loosening_from_either_side(after, places):
    verdict = verdict_on({"interlock.toml": EXTENDS, **shared(ORG), RULE_FILE: RULE}, after)
    assert [(each.rule, each.path) for each in findings_of(verdict, "policy")] == [
        ("policy/loosened", p) for p in places
    ]


def test_repeating_a_shared_glob_overrides_its_exception():
    before = {"interlock.toml": EXTENDS, **shared('exclude = ["gen/**", "!gen/core/**"]')}
    [found] = findings_of(verdict_on(before, {"interlock.toml": EXTENDS + 'exclude = ["gen/**"]'}), "policy")
    assert (found.path, found.line, found.message) == ("interlock.toml", 2, "`gen/core/**` is now excluded")


@pytest.fixture
def org(shop):
    """A shared policy's repository, which `shop` extends. `shop` has no copy of it yet."""
    org = Project.create(shop.root.parent / "org", shop.environment)
    org.commit({"interlock.toml": ORG, "lint/a.yml": RULE, "lint/a-test.yml": "id: no-exit\ninvalid: [exit(1)]\n"})
    shop.write({"interlock.toml": f'extends = ["git+file://{org.root}"]\n'})
    return org


@pytest.fixture
def cli(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)
    return lambda *words: (main(list(words)), "".join(capsys.readouterr()))


def copy_of(project):
    return {path: path.read_bytes() for path in (project.root / ".interlock").rglob("*") if path.is_file()}


def test_the_copy_binds_and_an_update_that_loosens_needs_approval(shop, org, cli):
    assert "interlock update" in cli("check")[1]
    assert (cli("update", "--check")[0], copy_of(shop)) == (1, {})
    assert [cli("update")[0], cli("update", "--check")[0]] == [0, 0]
    assert "1 example" in cli("test")[1]
    shop.commit()
    org.commit({"interlock.toml": 'protect = ["a"]\nshield_dirs = ["lint"]\n'})
    shop.write({"a.py": "print(1)\nexit(1)\n"})
    assert rules_of(interlock.check(shop.root)) == ["custom/no-print", "custom/no-exit"]
    assert [cli("update", "--check")[0], cli("update")[0]] == [1, 0]
    shop.write(PRINTS)
    verdict = interlock.check(shop.root)
    assert rules_of(verdict) == ["policy/loosened", "custom/no-print"]
    grant.approve(Repository.at(str(shop.root)), verdict.blocking[:1], "agreed")
    assert rules_of(interlock.check(shop.root)) == []


def test_an_agent_is_held_to_the_copy_and_the_cache_follows_it(shop, org, cli):
    cli("update")
    shop.commit()
    agent = Agent(shop)
    (path,) = (str(each.relative_to(shop.root)) for each in copy_of(shop) if each.suffix == ".toml")
    assert not agent.write("a.py", "print(1)\n").allowed
    assert rules_of(agent.write(path, shop.read(path).replace(NO_PRINT, "")).verdict) == ["policy/loosened"]
    assert not agent.shell("rm -r .interlock/extends").allowed
    shop.write({path: shop.read(path).replace(NO_PRINT, "")})  # the person's own edit
    agent.prompt()
    assert agent.write("a.py", "print(1)\n").allowed


def test_a_branch_is_judged_by_the_copy_that_its_base_has_today(shop, org, cli):
    org.commit({"interlock.toml": ""})
    cli("update")
    shop.commit()
    shop.git("checkout", "-qb", "topic")
    shop.commit(PRINTS)
    shop.git("checkout", "-q", "main")
    org.commit({"interlock.toml": NO_PRINT})
    cli("update")
    shop.commit()
    assert rules_of(interlock.check(shop.root, base="main", head="topic")) == ["custom/no-print"]


def test_a_failed_update_leaves_the_old_copy(shop, org, cli):
    cli("update")
    before = copy_of(shop)
    for text, said in (
        (f'extends = ["git+file://{org.root}"]', "cycle"),
        (f'extends = ["git+file://{org.root}-gone"]', "cannot fetch"),
        ('extends = ["absent.toml"]', "no file absent.toml"),
        ('shield_dirs = ["../../.."]', "lies outside it"),
        ('shield_dirs = ["absent"]', "cannot fire"),
        ('[[shield]]\nid = "a"\nregex = "("', "cannot fire"),
        ("not toml", "not valid TOML"),
    ):
        org.commit({"interlock.toml": text})
        status, output = cli("update")
        assert (status, said in output, copy_of(shop)) == (2, True, before), output


def test_revisions_paths_and_a_dropped_source(shop, org, cli):
    first = org.commit(
        {"py/interlock.toml": 'extends = ["../base.toml"]', "base.toml": b'\xef\xbb\xbfprotect = ["x"]\r\n'}
    )
    org.git("tag", "-am", "one", "v1")
    org.commit({"base.toml": ""})
    for revision in ("v1", first, first[:10]):
        shop.write({"interlock.toml": f'extends = ["git+file://{org.root}@{revision}#py"]'})
        assert len(json.loads(cli("update", "--format", "json")[1])["sources"]) == 2
        assert "Do not change x" in cli("contract")[1]
    shop.write({"interlock.toml": ""})
    assert (cli("update")[0], copy_of(shop)) == (0, {})


def test_links_are_neither_copied_nor_written_through(shop, org, cli, tmp_path):
    (tmp_path / "private.yml").write_text(RULE)
    (org.root / "lint/link.yml").symlink_to(tmp_path / "private.yml")
    org.commit()
    for entry in (f"git+file://{org.root}", "../org"):
        shop.write({"interlock.toml": f'extends = ["{entry}"]'})
        assert cli("update")[0] == 0
        assert sorted(path.name for path in copy_of(shop)) == ["a-test.yml", "a.yml", "interlock.toml"]
    (shop.root / ".interlock").rename(tmp_path / "elsewhere")
    (shop.root / ".interlock").symlink_to(tmp_path / "elsewhere")
    assert "behind a link" in cli("update")[1]


def test_credentials_are_neither_stored_nor_shown(shop, org, cli):
    org.git("update-server-info")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=org.root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"git+http://me:hunter2@127.0.0.1:{server.server_port}"
        shop.write({"interlock.toml": f'extends = ["{url}/absent"]'})
        failed = cli("update")
        shop.write({"interlock.toml": f'extends = ["{url}/.git"]'})
        done = cli("update", "--format", "json")
        server.shutdown()
    assert (failed[0], done[0], "hunter2" in failed[1] + done[1]) == (2, 0, False), done
    shop.commit()
    assert not Agent(shop).write("a.py", "print(1)\n").allowed
    stored = [*(shop.root / ".git/interlock").rglob("*"), *copy_of(shop)]
    assert [path for path in stored if path.is_file() and b"hunter2" in path.read_bytes()] == []


def test_a_shared_command_runs_only_once_it_is_accepted(shop, org, cli, tmp_path):
    class Declines:
        def to_run(self, commands):
            return False

    def ran():
        shop.write({"a.py": "x = 1\n"})
        verdict = interlock.check(shop.root, run=True)
        shop.write({"a.py": None})
        return sorted(path.name for path in tmp_path.glob("ran-*")), rules_of(verdict)

    cli("update")
    shop.commit()
    org.commit(
        {"interlock.toml": f'{ORG}[[shield]]\nid = "s"\nrun = "sh ./s.sh"\n', "s.sh": f"touch {tmp_path}/ran-1\n"}
    )
    with pytest.raises(InterlockError, match="not accepted"):
        update(Repository.at(str(shop.root)), Declines())
    assert "/s.sh" in cli("update", "--accept-commands")[1].partition("commands are new")[2]
    assert ran() == ([], [])
    shop.commit()
    assert ran() == (["ran-1"], [])
    org.commit({"s.sh": f"touch {tmp_path}/ran-2\n"})
    assert cli("update")[0] == 2
    assert "commands are new" in cli("update", "--accept-commands")[1]
    assert ran() == (["ran-1"], ["policy/loosened"])


def test_a_new_command_needs_an_answer_and_an_agent_cannot_give_it(shop, org, cli, monkeypatch):
    cli("update")
    before = copy_of(shop)
    org.commit({"interlock.toml": '[[check]]\nname = "a"\nrun = "echo new"\n'})
    for flags in ((), ("--format", "json")):
        status, output = cli("update", *flags)
        assert (status, "echo new" in output, copy_of(shop)) == (2, True, before)
    monkeypatch.setenv("CLAUDECODE", "1")
    status, output = cli("update", "--accept-commands")
    assert (status, "only a person" in output, copy_of(shop)) == (2, True, before)


def test_a_committed_command_is_not_new_at_another_revision_or_after_the_copy_is_lost(shop, org, cli):
    org.commit({"interlock.toml": '[[shield]]\nid = "s"\nrun = "sh s.sh"\n', "s.sh": "true\n"})
    assert cli("update", "--accept-commands")[0] == 0
    shop.commit()
    shop.git("rm", "-rq", ".interlock")
    assert cli("update")[0] == 0
    org.git("tag", "v2")
    shop.write({"interlock.toml": f'extends = ["git+file://{org.root}@v2"]\n'})
    assert cli("update")[0] == 0
