"""What the kernel keeps a check from, what the copy keeps, and what a remembered result depends on."""

import subprocess
import sys
from pathlib import Path

import pytest

from interlock.model.snapshot import MAX_FILE_BYTES, Overlay
from interlock.runner import confinement
from tests.agent.coding import can_hide
from tests.runner.test_isolated import files_under, on_disk, opened, output, run, state_of


@pytest.fixture(autouse=True)
def database(project):
    project.commit({".gitignore": "*.db\n.env\ndata\n"})
    project.write({"dev.db": "real"})


@pytest.fixture(params=["best", "landlock"])
def either_means(request, monkeypatch):
    if request.param == "landlock":
        start = f"import sys; sys.path.append({str(Path(confinement.__file__).parent)!r}); import restrict"
        program = f"{start}; restrict._can_mount = lambda *_: False; restrict.main(*sys.argv[1:])"
        monkeypatch.setattr(confinement, "_RESTRICT", [sys.executable, "-BIS", "-c", program])


def kept(environment):
    return [path.read_bytes() for path in files_under(Path(environment["HOME"], ".cache/interlock"))]


@can_hide
@pytest.mark.parametrize("damage", [": > dev.db", "rm dev.db", "mv dev.db x", "echo x > .git/HEAD", "echo x > new"])
def test_an_absolute_path_in_source_changes_nothing_of_the_users(project, either_means, damage):
    project.commit({"wipe.sh": f"cd {project.root} && cat dev.db && ({damage}) 2>/dev/null"})
    before = state_of(project.root)
    assert run(project, "sh wipe.sh; true") == "real"
    assert state_of(project.root) == before


@can_hide
@pytest.mark.parametrize("spelling", ["~", "$HOME", "${HOME}"])
def test_data_that_a_dotenv_names_is_a_copy_and_new_files_can_be_made(project, environment, either_means, spelling):
    (data := Path(environment["HOME"], "own.db")).write_text("real")
    project.write({".env": f"DB={spelling}/own.db\n"})
    fresh = 'for new in ~/new "$(mktemp -d)/new"; do echo 1 > $new && cat $new && rm $new; done'
    assert run(project, f". ./.env && cat $DB && : > $DB && {fresh}") == "real1\n1\n"
    assert data.read_text() == "real"


def test_no_small_ignored_file_outlasts_the_run(project, environment):
    project.write({f"{number}.db": "log" for number in range(210)} | {"data/deep/id_rsa": "key", "data/b": "key"})
    assert run(project, "cat data/deep/id_rsa") == "key"
    assert not {b"key", b"log"} & set(kept(environment))


def test_no_file_of_a_neighbour_outlasts_the_run(project, environment):
    other, large = project.root.parent / "other", b"k" * 2_000_000
    subprocess.run(["git", "init", "-q", other], check=True)
    for name, data in {"a.txt": b"a", "id_rsa": b"key", "dump": large}.items():
        (other / name).write_bytes(data)
    assert run(project, "cat ../other/a.txt") == "a"
    assert not {b"key", large} & set(kept(environment))


@pytest.mark.parametrize(("name", "counts"), [("MODE", True), ("CLAUDE_PROJECT_DIR", False), ("GIT_EDITOR", False)])
def test_the_fingerprint_follows_the_environment_but_not_the_caller(project, monkeypatch, name, counts):
    def fingerprint(value):
        monkeypatch.setenv(name, value)
        with opened(project) as copy:
            return copy.fingerprint("true", on_disk(project))

    assert (fingerprint("sound") != fingerprint("broken")) == counts


@pytest.mark.parametrize("later", [None, "short"])
def test_a_large_file_of_an_overlay_arrives_whole(project, later):
    project.commit({"large.txt": "x" * (MAX_FILE_BYTES + 99) + "end"})
    cut = on_disk(project).read("large.txt")
    if later:
        project.write({"large.txt": later})
    with opened(project) as copy:
        assert output(copy, "tail -c 4 large.txt", Overlay(on_disk(project), {"large.txt": cut})) == "xend"
