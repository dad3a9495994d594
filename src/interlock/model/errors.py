"""The one kind of failure that interlock explains to people."""


class InterlockError(Exception):
    """Something could not be done. The message gives the cause and the hint the next step."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message
