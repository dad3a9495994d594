"""No tests are read in this language yet."""

from interlock.languages.testing.lowering import lowering
from interlock.languages.testing.vocabulary import Dialect
from interlock.model.terms import NOTHING

DIALECT = Dialect(lowering({}), lambda _: (), lambda *_: NOTHING, lambda _: True, ("ERROR",), frozenset())
