- id: interlock
  name: interlock
  description: Judge the staged change by interlock.toml.
  entry: interlock check --staged
  language: python
  pass_filenames: false
  always_run: true # or a commit that only deletes files would not be checked
  stages: [pre-commit]
