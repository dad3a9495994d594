import os

import pytest

from interlock.agent import ToolError
from interlock.agent.coding.tools import Files


@pytest.fixture
def root(tmp_path):
    (tmp_path / "worktree").mkdir()
    return tmp_path.resolve() / "worktree"


@pytest.mark.parametrize("path", ["../outside", "{outside}", "link", "folder/outside", ".git", "a/.GIT/config"])
def test_no_file_tool_leaves_the_worktree(root, path):
    outside = root.parent / "outside"
    outside.write_text("private")
    (root / "link").symlink_to(outside)
    (root / "folder").symlink_to(root.parent)
    files, path = Files(root), path.format(outside=outside)
    for tool, more in [(files.read_file, ()), (files.write_file, ("x",)), (files.edit_file, ("private", "x"))]:
        with pytest.raises(ToolError, match=r"outside the worktree|belongs to git"):
            tool(path, *more)
    assert outside.read_text() == "private"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_edit_keeps_the_encoding_and_the_line_ends(root, encoding, end):
    (root / "a.txt").write_bytes(f"café{end}one{end}two{end}".encode(encoding))
    files = Files(root)
    assert files.read_file("a.txt", first_line=2, lines=1) == "one"
    files.edit_file("a.txt", "café\none", "thé\n1")
    files.edit_file("a.txt", "two", "2\n3")
    assert (root / "a.txt").read_bytes() == f"thé{end}1{end}2{end}3{end}".encode(encoding)


@pytest.mark.parametrize(("old", "problem"), [("b", "is not in"), ("", "is not in"), ("a", "2 times")])
def test_an_edit_must_name_one_place(root, old, problem):
    (root / "a.txt").write_text("a a")
    with pytest.raises(ToolError, match=problem):
        Files(root).edit_file("a.txt", old, "c")


@pytest.mark.parametrize(
    ("path", "problem"), [("absent", "no file"), (".", "not a file"), ("pipe", "not a file"), ("image", "not text")]
)
def test_what_cannot_be_read_is_an_error(root, path, problem):
    os.mkfifo(root / "pipe")
    (root / "image").write_bytes(b"\x89PNG\0\0\0\rIHDR")
    with pytest.raises(ToolError, match=problem):
        Files(root).read_file(path)
