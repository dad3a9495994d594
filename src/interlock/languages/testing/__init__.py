"""Reads tests, in two stages of which only the first knows a language.

`outline` finds the tests and helpers of a file, and `lowering` turns their syntax into terms. `extract` then makes one
pass over a test's terms. It asks `assertions` what each call asserts and `mocks` what each mock replaces, and has
`normalize` put values and predicates in one form. `vocabulary` holds the words that the frameworks share.
"""
