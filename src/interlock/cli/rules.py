"""List the rules with their levels under this repository's policy, or explain one.

examples:
  interlock rules
  interlock rules shield                   one family
  interlock rules tests/deleted"""

import argparse
import sys

from interlock.cli.terminal import add_format, print_json
from interlock.cli.verdict_text import Pen
from interlock.codebase.tree import Tree
from interlock.engine.policies import DEFAULT_POLICY, local_policy
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean, printable
from interlock.policy.settings import Policy
from interlock.rules.catalogue import RECOMMENDED, load
from interlock.rules.custom.directories import shields_in
from interlock.rules.custom.shield import shields_of
from interlock.rules.reference import page
from interlock.rules.rule import Rule
from interlock.runner import checks

_JSON_FIELDS = ("id", "summary", "finds", "why", "fix", "cannot_see", "languages")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule, or a family such as `tests`")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    repository = Repository.containing(".")
    policy = local_policy(repository) if repository else DEFAULT_POLICY
    every = [*map(load, RECOMMENDED), *(_own_rules(repository, policy) if repository else ())]
    rules = [rule for rule in every if arguments.rule in (None, rule.id, rule.id.partition("/")[0])]
    if not rules:
        raise InterlockError(f"unknown rule `{arguments.rule}`", did_you_mean(arguments.rule, [r.id for r in every]))
    if arguments.format == "json":
        print_json({"rules": [_as_json(rule, policy) for rule in rules]})
    elif rules[0].id == arguments.rule:
        print(printable(page(rules[0], policy.level(rules[0].id, rules[0].level))), end="")
    else:
        pen = Pen(sys.stdout)
        for rule in rules:
            level = policy.level(rule.id, rule.level)
            print(f"{rule.id:27} {pen('dim' if level == 'off' else level, f'{level:5}')}  {printable(rule.summary)}")
    return 0


def _own_rules(repository: Repository, policy: Policy) -> list[Rule]:
    shields = [*shields_of(policy), *shields_in(Tree(Disk(repository.git)), policy)]
    return [*(shield.as_rule() for shield in shields), *(checks.described(check) for check in policy.checks)]


def _as_json(rule: Rule, policy: Policy) -> dict[str, object]:
    options = {name: policy.option(rule.id, name) for name in rule.options}
    return {name: getattr(rule, name) for name in _JSON_FIELDS} | {
        "level": policy.level(rule.id, rule.level),
        "options": options,
    }
