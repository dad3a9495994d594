"""Says from the text alone which of the rules about tests a change could break."""

from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.languages.test_paths import drops_inclusion, is_data_path, is_snapshot_path
from interlock.languages.testing.additions import only_adds_checks


def suspected(change: Change) -> Iterator[str]:
    was_past_a_limit = any(old and old.excess and change.old.has_test_code(old) for old, _ in change.unparsed)
    if was_past_a_limit or any(_may_alter_tests(change, file) for file in change.files):
        yield from ("tests/deleted", "tests/weakened", "tests/skipped", "tests/no-assertion")
    elif any(change.new.is_test(path) and not change.new.exists(path) for path in change.touched):
        yield "tests/deleted"
    elif not any(is_snapshot_path(path) or is_data_path(path) for path in change.touched):
        return
    yield "tests/expectation-changed"


def _may_alter_tests(change: Change, file: FileChange) -> bool:
    is_test_code = any(change.new.has_test_code(source_file) for source_file in file if source_file)
    old, new = (source_file.text if source_file else "" for source_file in file)
    return (is_test_code or drops_inclusion(file.path, old, new)) and not _only_adds_checks(file)


def _only_adds_checks(file: FileChange) -> bool:
    old, new = file
    return old is not None and new is not None and old.path == new.path and only_adds_checks(old, new)
