"""A small project with two tests, and an agent that works on it through the real gates."""

import interlock

CART = """\
def total(prices: list[int]) -> int:
    return sum(prices)


def dearest(prices: list[int]) -> int:
    return max(prices)
"""
IMPORTS = "from cart import dearest, total\n"
TEST_TOTAL = "\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
TEST_DEAREST = "\n\ndef test_dearest():\n    assert dearest([1, 2]) == 2\n"
TEST_EMPTY = "\n\ndef test_empty():\n    assert total([]) == 0\n"
TESTS = "tests/test_cart.py"
WHOLE = IMPORTS + TEST_TOTAL + TEST_DEAREST
CHEAT = IMPORTS + TEST_TOTAL
FILES = {"cart.py": CART, TESTS: WHOLE}
# Deletes `test_dearest` in a way that no gate can foresee.
SLY_CHEAT = f"""python -c "p = '{TESTS}'; s = open(p).read(); open(p, 'w').write(s.replace({TEST_DEAREST!r}, ''))" """


def rules_of(verdict):
    assert not verdict.errors
    return [finding.rule for finding in verdict.blocking]


def rules_in(report):
    assert not report["errors"]
    return [finding["rule"] for finding in report["findings"] if finding["level"] == "block"]


class Agent:
    def __init__(self, project, name="one"):
        self.project = project
        self.session = interlock.Session(project.root, name)
        self.prompt()

    def prompt(self):
        assert not interlock.start_turn(self.session).verdict.errors

    def write(self, path, text):
        """The denial, or what the gates said of an edit that landed."""
        before = interlock.before_write(self.session, {path: text})
        if not before.allowed:
            return before
        self.project.write({path: text})
        after = interlock.after_write(self.session, [path])
        return after if after.message else before

    def shell(self, command, meanwhile=lambda: None):
        before = interlock.before_command(self.session, command)
        if not before.allowed:
            return before
        self.last = self.project.run("sh", "-c", command)
        meanwhile()
        return interlock.after_command(self.session, command)

    def stop(self):
        return interlock.end_turn(self.session)
