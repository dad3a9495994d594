"""Finds a value that is pasted into the text of a query."""

import re
from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_input

ID = "shield/sql-injection"
_WRITES_SQL = r"(?i)(?:\w+\.)*(?!get)\w*(?:where|expr|cte|sql|fragment|predicate|condition|table_?name)s?\("


def _is_trusted(expression: str, policy: Policy) -> bool:
    """Return whether it is part of the schema or, while the rule only warns, a helper named for a piece of SQL."""
    is_fragment = policy.level(ID) == "warn" and re.match(_WRITES_SQL, expression)
    return bool(is_fragment) or _names_part_of_the_schema(expression)


def _names_part_of_the_schema(expression: str) -> bool:
    """Return whether it is like `self.table`, which cannot be bound and was set by the program."""
    owner = "self|this|cls|[a-z]|model|meta|settings|config|cfg|wpdb"
    dotted = expression.lstrip("$").replace("->", ".")
    return bool(re.fullmatch(rf"(?:{owner})\.[\w.]*(?i:table|schema|columns|prefix)\w*(?:\.name|\(\))?", dotted))


RULE = Rule(
    id=ID,
    summary="A value pasted into the text of a query.",
    why="Whoever controls the value controls the query.",
    fix="Pass the value as a bound parameter.",
    demand="Bind SQL values; never format them in.",
    finds=(
        "SQL that is put together by interpolation, `+`, a format call or a builder, from a value that is not a "
        "constant, and is then run. The value is followed through the variables of one function. Bound parameters, "
        "tagged templates, rows of `?`, numbers, quoted values and names checked against a list all pass. While the "
        "rule only warns, so does the result of a helper that is named for a piece of SQL, such as `live_rows_where()`."
    ),
    cannot_see="A query that is built in one function and run in another. Test code is left out.",
    example=Example(
        {}, {"users.py": 'def find(db, name):\n    db.execute(f"SELECT * FROM users WHERE name = {name}")\n'}
    ),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_input(ID, "The SQL given to {sink} is built from {input}.", _is_trusted),
)
