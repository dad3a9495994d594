"""Works out what a change takes from the tests.

`match` pairs each old test and assertion with the new one that it became. `losses` lists what each test lost, going by
how `strength` compares two assertions. `exemptions` drops what only looks like a loss, and `certainty` tells a certain
loss from a rewrite. `rules/tests/diff.py` runs these steps in that order.
"""
