"""Works out what a change takes from the tests, once for all the rules that report it.

Start at `review`, which is all that the rules call. It has `match` run five steps: `pairing` finds each old test's
*heir*, the new test that it became; `succession` finds each old check's *successor*; `losses` compares the two;
`exemptions` drops what is no loss; and `certainty` tells a certain loss from a rewrite, by what `replacements` finds in
its place. `likeness` and `strength` are what the steps measure with.
"""
