- id: rulerent-gate
  name: rulerent gate
  description: Fails when an agent's config has grown or got worse since rulerent.lock was recorded.
  entry: rulerent gate
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
