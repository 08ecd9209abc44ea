# Every file is passed, since kpsmigrate.toml decides which are sources. The tool spreads its own work.
- id: kpsmigrate-check
  name: kpsmigrate check
  description: Fail where a migration's old forms remain or come back.
  entry: kpsmigrate check
  language: python
  require_serial: true

- id: kpsmigrate-apply
  name: kpsmigrate apply
  description: Migrate the files that are being committed.
  entry: kpsmigrate apply
  language: python
  require_serial: true
