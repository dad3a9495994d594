"""Reads tests, in four steps of which only the first two know a language.

`outline` finds the tests and helpers of a file, and `lowering` turns their syntax into terms. `interpreter` and
`evaluator` then walk through a test's statements and expressions as its runner would, and `assertions` and
`conditions` say what each assertion that they meet claims. `additions` tells the edits that need none of this.
"""
