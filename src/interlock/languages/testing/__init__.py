"""Reads tests, in four steps of which only the first two know a language.

`outline` finds the tests and helpers of a file, `lowering` turns their syntax into terms, `interpreter` walks through a
test as its runner would, and `assertions` says what each assertion that it meets claims.
"""
