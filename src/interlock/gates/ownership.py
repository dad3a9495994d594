"""Which uncommitted work is wholly the agent's, and so is the agent's to throw away."""

from interlock.gates.turn import Turn, same_text
from interlock.repo.snapshots import Stored


def made_by_agent(turn: Turn) -> frozenset[str]:
    # An edit does not wait for git, so whether it started from a clean file is found out here.
    if undecided := [path for path, entry in turn.paths.items() if "own" not in entry]:
        head = turn.repository.head()
        committed = Stored(turn.repository.git, head or turn.repository.empty_tree())
        for path in undecided:
            turn.paths[path]["own"] = same_text(turn.fetch(turn.paths[path]["before"]), committed.read(path))
    return frozenset(path for path, entry in turn.paths.items() if entry["own"])
