"""Turns the disk that a rehearsal leaves into a change that the ordinary rules can judge."""

from posixpath import dirname, splitext

from interlock.codebase.checkout import Checkout, is_within
from interlock.model.globs import matches
from interlock.policy.settings import Policy
from interlock.rules.shell.rehearsal import rehearse


def predict(line: str, checkout: Checkout, policy: Policy) -> dict[str, bytes | None]:
    disk = checkout.derive(rehearse, line).disk
    root = checkout.repository.root
    work = checkout.work_at(root)
    assert work is not None
    changes: dict[str, bytes | None] = {}
    unknown_kinds = set()
    for path, file in disk.changed.items():
        name = path[len(root) + 1 :]
        if not is_within(path, root) or name.partition("/")[0] == ".git" or checkout.work_at(dirname(path)) is not work:
            continue
        if file and not file.exact and matches(name, policy.protect):
            changes[name] = (checkout.read(path) or b"") + b"\n#"  # all that is known is that it changes
        elif file and file.source == path:
            continue
        elif (after := disk.last_known(path)) is None and file:
            unknown_kinds.add(splitext(name)[1])
        elif after != checkout.read(path):
            changes[name] = after
    ignored = work.ignored(list(changes))
    # What a removed file held may have gone into one that cannot be foreseen. The after gate will see.
    return {
        name: data
        for name, data in changes.items()
        if name not in ignored and (data is not None or splitext(name)[1] not in unknown_kinds)
    }
