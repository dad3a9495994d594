"""Send a known-bad change through each installed gate's real command, in a scratch repository, and run a few tests of
each check. Exit 1 if a gate is dead, or a check's results cannot be read.

examples:
  interlock doctor
  interlock doctor --no-checks             run nothing of the project's"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict

from interlock.cli.consent import TerminalConsent
from interlock.cli.terminal import add_format, hanging, print_json
from interlock.cli.verdict_text import Pen
from interlock.engine.policies import DEFAULT_POLICY
from interlock.git.repository import Repository
from interlock.hosts import HOSTS
from interlock.install.agents import trust_note
from interlock.install.check_proofs import Proof, can_confine, prove_checks
from interlock.install.doctor import (
    GateResult,
    loaded_policy,
    outdated_note,
    outdated_wiring,
    try_gates,
    unread_test_languages,
    unread_tests_note,
)
from interlock.model.text import printable

_NO_TESTS = (
    "No check in the policy runs tests, so an edit to a test is judged by its syntax alone. "
    "`interlock init` offers the suites that it finds."
)
_UNCONFINED = (
    "No kernel mechanism can confine checks on this machine. They still run in a copy of the project, but one that "
    "finds a way back to your checkout can change it. Only a mount namespace, Landlock or sandbox-exec stops that."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--checks", action=argparse.BooleanOptionalAction, help="run the policy's tests; default: those accepted here"
    )
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    repository, is_text = Repository.here(), arguments.format == "text"
    consent, policy = TerminalConsent(arguments.checks, may_ask=is_text), loaded_policy(repository)
    results, proofs = list(try_gates(repository)), []
    if is_text:
        _print_gates(results)
    for proof in prove_checks(repository, policy or DEFAULT_POLICY, consent, may_run=arguments.checks is not False):
        proofs.append(proof)
        if is_text:
            _print_proof(proof)
    unread, confined = unread_test_languages(repository, policy or DEFAULT_POLICY), can_confine()
    outdated = outdated_wiring(repository)
    runs_tests = any(proof.status != "no-runner" for proof in proofs)
    healthy = not any(result.fault for result in results) and all(proof.status != "unreadable" for proof in proofs)
    if is_text:
        notes = [_NO_TESTS] if policy and not runs_tests else []
        notes += [] if confined else [_UNCONFINED]
        notes += [unread_tests_note(unread)] if unread else []
        notes += [outdated_note(outdated)] if outdated else []
        for note in (*notes, _trust_note(results)):
            print(f"\n{note}")
    else:
        gates = [{"ok": not result.fault, **asdict(result)} for result in results]
        checks = {"checks": [asdict(proof) for proof in proofs], "runs_tests": runs_tests, "confined": confined}
        print_json({"ok": healthy, "gates": gates, **checks, "unread_tests": unread, "outdated": outdated})
    return 0 if healthy else 1


def _print_gates(results: Sequence[GateResult]) -> None:
    pen = Pen(sys.stdout)
    for result in results:
        print(f"{pen('error', 'dead') if result.fault else pen('pass', 'ok  ')}  {result.host:9}{result.gate}")
        if result.fault:
            print(f"      {printable(result.fault)}\n      {printable(result.remedy)}")
    sys.stdout.flush()


def _print_proof(proof: Proof) -> None:
    pen = Pen(sys.stdout)
    mark = {"read": pen("pass", "ok  "), "unreadable": pen("error", "dead")}.get(proof.status, "skip")
    lines = (f"      {hanging(line)}" for line in (proof.message, proof.remedy) if line)
    print(f"{mark}  {'check':9}{proof.name}", *lines, sep="\n", flush=True)


def _trust_note(results: Sequence[GateResult]) -> str:
    hosts = [host for host in HOSTS if any(result.host == host for result in results)]
    steps = map(trust_note, hosts)
    return "\n".join(
        ["Only the client knows whether it trusts these hooks." if hosts else "No agent is wired.", *steps]
    )
