"""Works out what a change takes from the tests, once for all the rules that report it.

`pairing` finds each test's heir and `succession` each check's successor. `losses` compares them, `excuses` drops what
is no real loss, and `review` runs the four.
"""
