"""Cross-runs: one side's tests on the other side's source, to learn whether a test edit made a failure go away.

Start at `rulings`. `sides` splits a change in two, and `selection` picks the tests. `runs` runs each combination, with
`hunks` to revert. `evidence` reads the results for the table in `rules/tests/decision.py`.
"""
