# GitLab's own word for it, which comes last because any other signature says more.
- id: runner-system-failure
  reason: The runner failed, not the job's script.
  any:
    - 'ERROR: Job failed \(system failure\)'
    - '^GitLab failure reason: (?:runner_system_failure|runner_external_dependency_failure)$'
  match:
    - 'ERROR: Job failed (system failure): prepare environment: exit status 1.'
    - 'GitLab failure reason: runner_system_failure'
  reject:
    - 'ERROR: Job failed: exit code 1'
    - 'ERROR: Job failed: execution took longer than 1h0m0s seconds'
    - 'GitLab failure reason: runner_configuration_error'
