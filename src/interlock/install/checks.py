"""Offers a repository's test suites as checks, and knows which commands a person has accepted in this clone."""

import json
import re
from collections.abc import Sequence
from typing import Protocol

from interlock.engine.policies import DEFAULT_POLICY, policy_of
from interlock.gates.session_start import has_commit_gate, has_had_init
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.install.discovery import Offer, discover
from interlock.install.plan import Plan
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Overlay
from interlock.policy.parse import parse
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError
from interlock.rules.catalogue import CATALOGUE
from interlock.runner.suite import Suites
from interlock.session.store import StateStore

_ACCEPTED = "accepted.json"
_HEADING = "# Runs the tests at the end of an agent's turn, and at each commit."
_HOW = "Run `interlock init` in a terminal of your own, or `interlock init --checks` in a script."


class Consent(Protocol):
    """A person's answers."""

    def to_add(self, offers: Sequence[Offer]) -> list[Offer]:
        """Return the offers that are accepted."""

    def to_run(self, commands: Sequence[str]) -> bool | None:
        """Return whether the commands that the policy already has may run. None if nobody answered."""


def offer_checks(plan: Plan, consent: Consent, *, may_edit: bool) -> list[str]:
    """Add the suites that a person accepts to the planned policy. Return every command that they accepted."""
    path = plan.path(POLICY_FILE)
    text = plan.read(path) or ""
    policy = planned_policy(plan)
    accepted = _confirm_commands(plan, policy, consent)
    if not may_edit or _runs_tests(plan.repository, policy):
        return accepted
    offers = discover(plan.repository, [check["name"] for check in policy.checks])
    if any(offer.run == check["run"] for offer in offers for check in policy.checks):  # one whose runner is not known
        return accepted
    startable = [offer for offer in offers if not offer.missing]
    chosen = consent.to_add(startable) if startable else []
    if chosen or not path.exists():
        plan.write(path, _with_checks(text, offers, chosen))
    plan.notes += _notes(offers, chosen)
    return [*accepted, *(offer.run for offer in chosen)]


def planned_policy(plan: Plan) -> Policy:
    """Return the policy as the plan would leave it, with all that it extends."""
    text = plan.read(plan.path(POLICY_FILE)) or ""
    return policy_of(Overlay(Disk(plan.repository.git), {POLICY_FILE: text.encode()}))


def remember_accepted(repository: Repository, commands: Sequence[str]) -> None:
    if commands:
        StateStore.of(repository).save(_ACCEPTED, {"commands": sorted({*recorded_commands(repository), *commands})})


def accepted_commands(repository: Repository, policy: Policy) -> set[str]:
    """Return the commands that `init` was told to run, and those that the commit gate which it wired runs already."""
    if not (has_had_init(repository) and has_commit_gate(repository)):
        return recorded_commands(repository)
    head = repository.head()
    try:
        committed = policy_of(Stored(repository.git, head)) if head else DEFAULT_POLICY
    except PolicyError:  # the gates take it for absent too
        committed = DEFAULT_POLICY
    return recorded_commands(repository) | set(commands_of(policy if committed is DEFAULT_POLICY else committed))


def _runs_tests(repository: Repository, policy: Policy) -> bool:
    disk = Disk(repository.git)
    return any(
        suite.runs_tests(disk) for suite in Suites(repository, policy.checks, (), StateStore.of(repository, "runs"))
    )


def recorded_commands(repository: Repository) -> set[str]:
    """Return the commands that a person has accepted in this clone."""
    return set(StateStore.of(repository).load(_ACCEPTED).get("commands", []))


def commands_of(policy: Policy) -> list[str]:
    return list(dict.fromkeys(table["run"] for table in (*policy.checks, *policy.shields) if "run" in table))


def _confirm_commands(plan: Plan, policy: Policy, consent: Consent) -> list[str]:
    """Show the commands that wiring the gates would set off, as in a fresh clone. Return those accepted."""
    known = accepted_commands(plan.repository, policy)
    if not (commands := [command for command in commands_of(policy) if command not in known]):
        return []
    answer = consent.to_run(commands)
    if answer is False:
        hint = f"The gates cannot be wired without them. Take them out of {POLICY_FILE}, or accept them."
        raise InterlockError("the policy's commands were not accepted, so nothing was changed", hint)
    plan.notes += ["The gates run the policy's commands:", *(f"  {command}" for command in commands)]
    return commands if answer else []


def _with_checks(text: str, offers: Sequence[Offer], chosen: Sequence[Offer]) -> str:
    """Return the policy with the offers at its end, commented out unless chosen, in place of those an `init` left."""
    for offer in offers:
        text = text.replace(_table(offer, enabled=False), "")
    if chosen:  # TOML cannot add a table to an array that is written inline
        text = re.sub(r"(?m)^check[ \t]*=[ \t]*\[\s*\][ \t]*\n?", "", text)
    text += "\n" if text and not text.endswith("\n") else ""
    text += "".join(_table(offer, enabled=offer in chosen) for offer in offers)
    try:
        parse(text, CATALOGUE)
    except PolicyError as error:
        raise InterlockError(
            f"a check cannot be added: {error.message}", "Write checks as [[check]] tables."
        ) from error
    return text


def _table(offer: Offer, *, enabled: bool) -> str:
    values = {"name": offer.name, "run": offer.run} | ({"paths": offer.paths} if offer.paths else {})
    lines = ["[[check]]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())]
    caution = [f"# Take care: {offer.caution}."] if offer.caution else []
    return "\n".join(["", _HEADING, *caution, *(line if enabled else f"# {line}" for line in lines), ""])


def _notes(offers: Sequence[Offer], chosen: Sequence[Offer]) -> list[str]:
    if not offers:
        return [f"No test suite was found. To have tests run, name their command in a [[check]] in {POLICY_FILE}."]
    notes = []
    if chosen:
        notes += [f"Added to {POLICY_FILE}:", *(f"  {offer.run}" for offer in chosen)]
        notes.append("Run `interlock doctor` to see that their results can be read, then commit the policy.")
    declined = [offer for offer in offers if offer not in chosen and not offer.missing]
    if left := [offer for offer in declined if not offer.caution]:
        notes += [
            "These tests are not run, since nobody has accepted them:",
            *(f"  {offer.run}" for offer in left),
            _HOW,
        ]
    for offer in (offer for offer in declined if offer.caution):
        notes.append(f"`{offer.run}` is not run: {offer.caution}.")
        notes.append(f"Give it a database of its own, then make it a [[check]] in {POLICY_FILE}.")
    for offer in (offer for offer in offers if offer.missing):
        notes.append(f"`{offer.run}` is not run: {offer.missing}.")
        # Once a check runs tests, `init` offers no more.
        how = f"make it a [[check]] in {POLICY_FILE}" if chosen else "run `interlock init` again"
        notes.append(f"Install what it needs, then {how}.")
    return notes
