- id: interlock
  name: interlock
  description: Judge the staged change by interlock.toml, and run its checks.
  entry: interlock hook git
  language: python
  pass_filenames: false
  always_run: true # or a commit that only deletes files would not be checked
  verbose: true # or warnings would not be shown
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
