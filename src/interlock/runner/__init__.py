"""Runs a project's checks, and gives one result for each test.

- `suite` is the way in. `runners` is the table of test runners, and `steps` finds them in a command.
- `probing` makes them report, with the code in `probes/`. `reports` parses what they write into `results`.
- `isolated` runs a command in a copy of the project. `inventory` lists what to copy, `mirror` writes it, `environment`
  points the command at it, and `confinement` has the kernel protect the originals.
- `cross/` runs old tests on new source, and the reverse.
"""
