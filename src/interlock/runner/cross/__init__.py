"""Cross-runs: one side's tests on the other side's source, to learn whether a test edit made a failure go away.

Start at `rulings`, or at `proofs` for the added tests. `sides` splits a change in two, with `renames` carried over,
and `selection` picks the tests. `runs` runs the mixtures, with `hunks` to revert and `stubs` to get a file loaded.
`evidence` reads them, with `subjects` and `new_tests`, for the table in `rules/tests/decision.py`.
"""
