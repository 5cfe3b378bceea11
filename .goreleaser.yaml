version: 2
project_name: mulligan

before:
  hooks:
    - mkdir -p completions
    - sh -ec 'for shell in bash zsh fish; do go run ./cmd/mulligan completion $shell > completions/mulligan.$shell; done'
    - sh -ec 'go run ./cmd/mulligan completion powershell > completions/mulligan.ps1'

builds:
  - main: ./cmd/mulligan
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ['-s -w -X main.releaseVersion=v{{ .Version }}']
    mod_timestamp: '{{ .CommitTimestamp }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - '*.md'
      - app.yml
      - completions/*
      - deploy/mulligan.service
      - docs/*

checksum:
  name_template: checksums.txt

release:
  draft: true
