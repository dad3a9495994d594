"""Prompts that an agent writes for itself. A client hands them to the prompt hook just as it does the user's."""

from interlock.gates import notes
from interlock.gates.session import Decision, Session

_SCHEDULED = "scheduled"
_REFUSAL = "interlock denied this call. Only the user can approve a finding: tell them why it should stand."


def is_approval(prompt: str) -> bool:
    return prompt.strip().strip("`").split()[:2] == ["interlock", "approve"]


def before_scheduling(session: Session, prompt: str) -> Decision:
    """An approval is refused outright, since a scheduled prompt can outlive the session that would know it."""
    if is_approval(prompt):
        return Decision(False, _REFUSAL)
    notes.leave(session, prompt, _SCHEDULED)
    return Decision()


def was_scheduled(session: Session, prompt: str) -> bool:
    return notes.find(session, prompt) == _SCHEDULED
