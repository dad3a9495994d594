"""What a command rule may ask about the place where a command would run."""

from interlock.repo.repository import Repository


class Checkout:
    def __init__(self, repository: Repository, folder: str, made_by_agent: frozenset[str] = frozenset()) -> None:
        self.repository = repository
        self.folder = folder
        """Where the command starts."""
        self.made_by_agent = made_by_agent
        """Paths whose uncommitted content is wholly the agent's own."""
