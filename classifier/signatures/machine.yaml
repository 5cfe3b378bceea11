- id: disk-full
  reason: The runner's disk was full.
  machine: true
  patterns: ['(?i)no space left on device']
  match: ['write /tmp/a: no space left on device']
- id: runner-lost
  reason: The runner lost contact with the CI service.
  machine: true
  patterns: ['lost communication with the server|The runner has received a shutdown signal|was not acquired by Runner|GitLab failure reason: runner_system_failure|Buildkite agent lost']
  match: ['The hosted runner lost communication with the server.']
