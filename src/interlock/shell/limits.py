"""How much of a command line is read. Each limit is far above what real commands and scripts hold."""

from interlock.model.errors import InterlockError

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 40
MAX_WORDS = 30_000
MAX_STEPS = 10_000
MAX_ARGUMENTS = 500_000


def hold(amount: int, limit: int, unit: str) -> None:
    """Give up, with the reason, once `amount` is past its limit."""
    if amount > limit:
        raise InterlockError(
            f"the command has more than {limit:,} {unit}, which is too much to check",
            "Split it into smaller commands.",
        )
