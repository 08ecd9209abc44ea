# Every file is passed, since kpsmigrate.toml decides which are sources. The tool spreads its own work.
# Without `stages` a hook would also run on the commit message, whose file may lie outside the work tree.
- id: kpsmigrate-check
  name: kpsmigrate check
  description: Fail where a migration's old forms remain or come back.
  entry: kpsmigrate check
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kpsmigrate-apply
  name: kpsmigrate apply
  description: Migrate the files that are being committed.
  entry: kpsmigrate apply
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
