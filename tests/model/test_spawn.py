import os

from interlock.model import spawn

MORE_THAN_A_PIPE_HOLDS = bytes(range(256)) * 4096


def test_large_input_and_output_pass_side_by_side():
    assert spawn.run(["cat"], os.environ, MORE_THAN_A_PIPE_HOLDS) == (0, MORE_THAN_A_PIPE_HOLDS, b"")


def test_a_child_that_does_not_read_is_known_by_its_status():
    assert spawn.run(["sh", "-c", "echo no >&2; exit 3"], os.environ, MORE_THAN_A_PIPE_HOLDS) == (3, b"", b"no\n")
