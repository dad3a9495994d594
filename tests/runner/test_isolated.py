"""The isolated copy, with real git and real commands."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Overlay
from interlock.runner import inventory
from interlock.runner.isolated import IsolatedCopy
from interlock.runner.process import OUTPUT_LIMIT

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kLx"
PASSWORD = "Zq83hTw1" + "pLx9Vn4Rk7"


@pytest.fixture
def project(project):
    project.commit({".gitignore": "*.db\n.env\n.venv/\nnode_modules/\ndata\ntarget/\n", "a.txt": "a"})
    return project


@pytest.fixture
def outside(project):
    """A directory of the user's beside the checkout, which holds `file`."""
    directory = project.root.parent / "outside"
    directory.mkdir()
    (directory / "file").write_text("real")
    return directory


@pytest.fixture
def cache(environment):
    return Path(environment["HOME"], ".cache/interlock/copies")


def opened(project):
    return IsolatedCopy(Repository.at(str(project.root)))


def on_disk(project):
    return Disk(Repository.at(str(project.root)).git)


def output(copy, command, snapshot, variables=()):
    outcome = copy.run(command, snapshot, 60, lambda root, environment: dict(variables))
    assert outcome.status == 0, outcome.stdout
    return outcome.stdout


def run(project, command):
    with opened(project) as copy:
        return output(copy, command, on_disk(project))


def files_under(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def state_of(directory):
    return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in files_under(directory)}


def assert_is_isolated(project, path):
    """A command finds the user's content at this shell word, and wiping it reaches neither them nor the next run."""
    before = state_of(project.root.parent)
    for _ in range(2):
        assert run(project, f"cat {path} && echo wiped > {path}") == "real"
    assert state_of(project.root.parent) == before


@pytest.mark.parametrize(
    "path", ["dev.db", "data/deep/file", "node_modules/left/index.js", "node_modules/.pnpm/left@1/index.js", "new.txt"]
)
def test_a_file_that_git_does_not_hold_is_a_copy(project, path):
    project.write({path: "real"})
    assert_is_isolated(project, path)


def test_a_hard_link_is_a_copy(project, outside):
    os.link(outside / "file", project.root / "dev.db")
    assert_is_isolated(project, "dev.db")


@pytest.mark.parametrize("is_absolute", [True, False])
@pytest.mark.parametrize("link", ["data", "tracked", "untracked", "node_modules/linked", "node_modules"])
def test_a_link_that_leaves_the_checkout_leads_to_a_copy(project, outside, link, is_absolute):
    path = project.root / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(outside if is_absolute else os.path.relpath(outside, path.parent))
    if link == "tracked":
        project.commit()
    assert_is_isolated(project, f"{link}/file")


@pytest.mark.parametrize("link", ["data", "tracked"])
def test_an_absolute_link_into_the_checkout_leads_into_the_copy(project, link):
    project.write({"dev.db": "real"})
    (project.root / link).symlink_to(project.root / "dev.db")
    project.commit()
    assert_is_isolated(project, link)


def test_a_link_behind_a_link_leads_to_a_copy(project, outside):
    (project.root.parent / "between").mkdir()
    (project.root.parent / "between/next").symlink_to(outside)
    (project.root / "data").symlink_to("../between")
    assert_is_isolated(project, "data/next/file")


def test_writing_through_a_dangling_link_creates_nothing_of_the_users(project, outside):
    (project.root / "dev.db").symlink_to(outside / "absent")
    run(project, "echo x > dev.db; true")
    assert not (outside / "absent").exists()


def test_a_link_to_all_that_is_around_is_left_out_and_named(project):
    (project.root / "data").symlink_to(project.root.parent)
    (project.root / "null.db").symlink_to(os.devnull)
    with opened(project) as copy:
        output(copy, "test ! -e data && cat null.db", on_disk(project))
        assert [each.path for each in copy.left_out] == ["data"]


def test_a_submodule_is_a_copy(project):
    library = project.create(project.root.parent / "library", project.environment)
    library.commit({"file": "real"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor")
    assert_is_isolated(project, "vendor/file")


def test_a_neighbour_that_a_manifest_names_is_a_copy(project, outside):
    project.commit({"Cargo.toml": 'outside = { path = "../outside" }'})
    assert_is_isolated(project, "$(dirname $PWD)/outside/file")


def test_a_worktree_finds_a_copy_of_the_packages_above_it(project):
    project.commit({"package.json": "{}"})
    project.write({"node_modules/left/index.js": "real"})
    project.git("worktree", "add", "-q", "inner")
    assert_is_isolated(
        type(project)(project.root / "inner", project.environment), "$(dirname $PWD)/node_modules/left/index.js"
    )


def test_a_worktrees_command_finds_a_program_in_the_main_checkout(project):
    project.write({".venv/tool": "echo found"})
    project.git("worktree", "add", "-q", "../second")
    second = type(project)(project.root.parent / "second", project.environment)
    assert run(second, f"sh {project.root}/.venv/tool") == "found\n"


@pytest.mark.parametrize("place", [".venv", "../active"])
def test_a_virtual_environment_is_a_copy(project, monkeypatch, place):
    virtualenv = (project.root / place).resolve()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", virtualenv], check=True)
    [packages] = virtualenv.glob("lib/*/site-packages")
    (packages / "real.py").write_text("real")
    monkeypatch.setenv("PATH", f"{virtualenv}/bin:{os.environ['PATH']}")
    assert_is_isolated(project, """$(python -c "import importlib.util as u; print(u.find_spec('real').origin)")""")


@pytest.mark.parametrize("kind", ["ignored", "tracked", "untracked"])
def test_a_dotenv_that_names_the_checkout_names_the_copy(project, kind):
    name = ".env" if kind == "ignored" else ".env.test"
    project.write({"dev.db": "real", name: f"URL=sqlite:///{project.root}/dev.db\n"})
    if kind == "tracked":
        project.commit()
    assert_is_isolated(project, f"$(sed s,URL=sqlite:///,, {name})")


def test_a_variable_or_a_command_that_names_the_checkout_names_the_copy(project, monkeypatch):
    project.write({"dev.db": "real"})
    (alias := project.root.parent / "alias").symlink_to(project.root)
    monkeypatch.setenv("DATABASE", f"{alias}/dev.db")
    assert_is_isolated(project, "$DATABASE")
    assert_is_isolated(project, f"{project.root}/dev.db")


def test_git_in_the_copy_has_the_history_and_writes_nothing_of_the_users(project):
    before = state_of(project.root)
    assert run(project, "git log --format=%s && git commit -q --allow-empty -m more && git gc -q") == "change\n"
    assert run(project, "git log --format=%s") == "change\n"
    assert state_of(project.root) == before


def test_the_copy_has_the_tags_however_refs_are_stored(project):
    project.git("tag", "-a", "v1", "-m", "first")
    assert run(project, "git describe") == "v1\n"


def test_the_copys_packed_refs_have_the_header_that_dotnets_build_reads(project):
    assert run(project, "head -c 17 .git/packed-refs") == "# pack-refs with:"


@pytest.mark.parametrize(
    ("marker", "path"), [("vendor/composer/installed.json", "vendor/a/b"), ("x", "vendor/bundle/a")]
)
def test_composers_and_bundlers_packages_are_copied_once(project, cache, marker, path):
    project.write({".gitignore": "vendor/\n", marker: "", path: "real"})
    assert_is_isolated(project, path)
    run(project, "true")
    assert any(str(file).endswith(path) for file in files_under(cache))


def test_dotnets_build_output_is_left_out_and_its_restored_packages_are_not(project):
    built = ("app/bin/Debug/a.dll", "app/obj/Debug/a.dll", "app/obj/project.assets.json", "tool/bin/Debug/a")
    project.write({".gitignore": "bin/\nobj/\n", "app/App.csproj": ""} | dict.fromkeys(built, ""))
    assert sorted(run(project, "find */bin */obj -type f").split()) == list(built[2:])


def test_cargos_target_is_the_copys_own_and_is_kept(project, monkeypatch):
    project.commit({"Cargo.toml": ""})
    project.write({"target/users": ""})
    monkeypatch.setenv("CARGO_TARGET_DIR", str(project.root / "target"))
    run(project, 'test -z "$CARGO_TARGET_DIR" && mkdir target && touch target/built')
    assert (run(project, "ls target"), os.listdir(project.root / "target")) == ("built\n", ["users"])


@pytest.mark.parametrize("owner", ["user", "project"])
def test_a_target_that_cargos_settings_share_is_not_used(project, outside, owner):
    directory = project.environment["HOME"] if owner == "user" else project.root
    project.write({f"{directory}/.cargo/config.toml": f'[build]\ntarget-dir = "{outside}"\n'})
    assert run(project, "echo $CARGO_TARGET_DIR") == "target\n"


def test_a_private_directory_stays_private(project):
    """PostgreSQL refuses to start in any other."""
    project.write({"data/PG_VERSION": "15"})
    (project.root / "data").chmod(0o700)
    for _ in range(2):
        assert run(project, "ls -ld data && chmod 777 data").startswith("drwx------")


def test_the_copy_follows_the_users_changes(project):
    project.write({"node_modules/edited": "old", "node_modules/gone": "old", "node_modules/kind": "old"})
    run(project, "true")
    edited = project.root / "node_modules/edited"
    times = edited.stat()
    project.write({"node_modules/gone": None, "node_modules/kind": None})
    project.write({"node_modules/edited": "new", "node_modules/kind/file": "new", "a.txt": "b"})
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert run(project, "cat a.txt; cd node_modules; cat edited kind/file; ls") == "bnewnewedited\nkind\n"


@pytest.mark.parametrize(
    "damage",
    [
        "cp -p node_modules/left/file time; printf fake > node_modules/left/file; touch -r time node_modules/left/file",
        "rm -rf node_modules a.txt .git",
        "touch node_modules/left/extra extra; chmod 0 node_modules/left",
        "rm -r node_modules/left; ln -s $OUTSIDE node_modules/left",
        "rm a.txt; ln -s $OUTSIDE/file a.txt",
    ],
)
def test_what_a_command_did_is_undone_before_the_next(project, outside, damage):
    project.write({"node_modules/left/file": "left"})
    before, look = state_of(outside), "cat a.txt node_modules/left/*; ls . node_modules/left; git ls-files"
    with opened(project) as copy:
        first = output(copy, look, on_disk(project))
        output(copy, damage, on_disk(project), variables={"OUTSIDE": str(outside)})
        assert output(copy, look, on_disk(project)) == first
    assert state_of(outside) == before


def test_a_later_run_writes_only_what_changed(project, cache):
    project.write({"node_modules/same": "", "node_modules/edited": "old", "large.db": bytes(2_000_000)})
    run(project, "true")
    before = state_of(cache)
    project.write({"node_modules/edited": "new"})
    run(project, "true")
    written = {
        path.name for path, state in state_of(cache).items() if before.get(path) != state and "root" in path.parts
    }
    assert written == {"edited"}


def test_snapshots_take_turns_in_one_context_with_variables_and_reports(project):
    head = Stored(Repository.at(str(project.root)).git, "HEAD")
    project.write({"a.txt": "b", "new.txt": "c"})
    snapshots = [head, on_disk(project), Overlay(head, {"a.txt": None, "z.txt": b"z"}), head]
    with opened(project) as copy:
        reports = copy.new_directory()
        for number, snapshot in enumerate(snapshots):
            output(copy, "cat *.txt > $REPORT", snapshot, variables={"REPORT": f"{reports}/{number}"})
        assert [report.read_text() for report in sorted(reports.iterdir())] == ["a", "bc", "z", "a"]
        assert copy.run("sleep 600", head, 0.1).ending == "timeout"
    assert not reports.exists()


def test_a_cache_by_size_and_second_never_serves_another_version(project, tmp_path):
    variables = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    for value in ("1", "22", "3", "4"):
        with opened(project) as copy:
            snapshot = Overlay(None, {"value.py": f"print({value})".encode()})
            assert output(copy, "python -S -c 'import value'", snapshot, variables=variables) == f"{value}\n"


def test_a_file_that_is_put_back_is_newer_than_what_was_built(project, tmp_path):
    with opened(project) as copy:
        output(copy, "true", on_disk(project))
        output(copy, f"touch {tmp_path}/built; sleep 0.05", Overlay(on_disk(project), {"a.txt": b"b"}))
        assert output(copy, f"find a.txt -newer {tmp_path}/built", on_disk(project)) == "a.txt\n"


def test_runs_at_the_same_time_have_a_copy_each(project):
    with opened(project) as first, opened(project) as second:
        output(first, "true", Overlay(None, {"a.txt": b"first"}))
        place = first.new_directory().parent.parent / f"root{project.root}"
        assert output(second, "cat a.txt", on_disk(project)) == "a"
        assert (place / "a.txt").read_text() == "first"


def test_the_copy_is_private_and_keeps_no_dotenv(project, cache):
    project.write({".env": f"PASSWORD={PASSWORD}", ".env.local": f"PASSWORD={PASSWORD}"})
    run(project, "test -s .env && cp .env.local leftover")
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert [path for path in files_under(cache) if PASSWORD.encode() in path.read_bytes()] == []


def test_damaged_records_cost_only_a_new_copy(project, cache):
    run(project, "echo wiped > a.txt")
    [records] = cache.glob("*/records")
    records.write_bytes(records.read_bytes()[:20])
    assert run(project, "cat a.txt") == "a"


@pytest.mark.parametrize("reason", ["unused", "gone"])
def test_an_old_copy_is_pruned(project, cache, reason):
    other = project.create(project.root.parent / "other", project.environment)
    other.commit({"other.txt": ""})
    run(other, "true")
    [lock] = cache.glob("*.lock")
    if reason == "gone":
        shutil.rmtree(other.root)
    else:
        os.utime(lock, (0, 0))
    run(project, "true")
    assert [path.name for path in cache.rglob("*.txt")] == ["a.txt"]


def test_uninstall_removes_the_copy(project, cache):
    run(project, "true")
    assert project.interlock("uninstall").returncode == 0
    assert list(cache.iterdir()) == []


def test_a_cache_inside_the_checkout_is_not_used(project, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.root / "data"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert run(project, "cat a.txt") == "a"
    assert not (project.root / "data").exists()


def test_data_past_the_limit_is_left_out_and_named(project):
    project.write({"small.db": "real", "huge.db": ""})
    os.truncate(project.root / "huge.db", inventory.MAX_DATA_BYTES + 1)  # a hole, which takes no space
    with opened(project) as copy:
        assert output(copy, "ls *.db", on_disk(project)) == "small.db\n"
        [skipped] = copy.left_out
    assert (skipped.path, skipped.reason.endswith("past 4 GB")) == ("huge.db", True)


def test_a_copy_that_would_fill_the_disk_is_refused(project, monkeypatch):
    project.write({"dev.db": bytes(2_000_000)})
    nearly_full = shutil.disk_usage("/")._replace(free=3_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(InterlockError, match="over half"):
        run(project, "true")


@pytest.mark.parametrize("path", ["a.txt", "data/generated.py", "node_modules/left/index.js", ".env"])
def test_the_fingerprint_follows_every_file_that_a_run_is_given(project, path):
    fingerprints = []
    for files in ({path: "1"}, {}, {path: "2"}):
        project.write(files)
        with opened(project) as copy:
            fingerprints.append(copy.fingerprint("true", on_disk(project)))
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@pytest.mark.parametrize("secret", [TOKEN, PASSWORD])
@pytest.mark.parametrize("cut", ["by interlock", "by the runner"])
def test_no_piece_of_a_secret_is_left_in_the_output(project, secret, cut):
    project.write({".env": f"API_TOKEN={secret}"})
    filler = "\n" * (OUTPUT_LIMIT // 2 - 12)
    project.commit({"filler": filler})
    shortened = "$(echo $API_TOKEN | cut -c-12)..."
    shown = "cat filler; echo $API_TOKEN; cat filler filler" if cut == "by interlock" else f"echo {shortened}"
    assert secret[:10] not in run(project, f". ./.env; {shown}")
