"""The table of commands.

Each is a module of this package with `configure(parser)` and `run(arguments)`. Its docstring is its `--help`.
Only the chosen one is imported, so a missing extra troubles no other command.
"""

import argparse
from importlib import import_module

from interlock.model.version import VERSION

COMMANDS = {
    "init": "write the policy and wire git and the agents",
    "uninstall": "undo the wiring",
    "update": "refresh the copy of the policies that this one extends",
    "doctor": "prove that each gate fires, and that test results can be read",
    "check": "judge a change",
    "report": "show what became of the tests, with findings and approvals",
    "approve": "let findings through, as a person",
    "replay": "show what today's policy would have stopped in this history",
    "rules": "list the rules, or explain one",
    "test": "try the policy's shields on their own examples",
    "contract": "print what agents are told",
    "log": "show what was blocked or warned of, and what became of it",
    "symbol": "find where a name is defined",
    "callers": "find what calls a function",
    "mcp": "serve the look-ups to an agent",
    "run": "give a task to the guarded coding agent",
    "audit": "judge conduct, tools and cost in transcripts",
    "cases": "make trial cases from this repository's history",
    "trial": "compare two agent harnesses",
    "optimize": "improve a harness, one tried edit at a time",
    "hook": "what the agents and git call",
}
EPILOG = """\
examples:
  interlock init                       guard this repository
  interlock check                      judge the uncommitted work
  interlock check --base origin/main   judge a branch, as CI does

exit status: 0 pass (warnings too), 1 blocked, 2 could not check or bad usage"""


def dispatch(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interlock",
        description="Rules for coding agents, enforced in code.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"interlock {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = {name: summary for name, summary in COMMANDS.items() if words[:1] == [name]}
    for name, summary in (chosen or COMMANDS).items():
        # An abbreviated flag that works today would break when a later release adds a flag like it.
        command = commands.add_parser(name, help=summary, formatter_class=parser.formatter_class, allow_abbrev=False)
        if chosen:
            module = import_module(f"interlock.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(handler=module.run)
            module.configure(command)
    arguments = parser.parse_args(words or ["--help"])
    status: int = arguments.handler(arguments)
    return status
