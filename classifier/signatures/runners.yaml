# The CI service lost the machine, or never found one. Most of these arrive as
# an annotation or a failure reason, with no log.
- id: runner-lost
  reason: The runner lost contact with the CI service.
  machine: true
  any:
    - 'lost communication with the server'
    - 'We stopped hearing from agent'
    - '^Buildkite agent lost'
    - '(?i)exited with status -1 \(agent lost\)'
    - '^GitLab failure reason: no_updates_running$'
  match:
    - 'The self-hosted runner: linux-12 lost communication with the server. Verify the machine is running.'
    - 'We stopped hearing from agent pool-7. Verify the agent machine is running.'
    - 'Buildkite agent lost (exit status -1)'
    - 'Exited with status -1 (agent lost)'
    - 'GitLab failure reason: no_updates_running'
  reject:
    - 'The job running on runner linux-12 has exceeded the maximum execution time of 60 minutes.'
    - 'GitLab failure reason: no_updates_canceling'
    - 'GitLab failure reason: stuck_or_timeout_failure'

- id: runner-shutdown
  reason: The runner was shut down or pre-empted during the job.
  machine: true
  any:
    - 'The runner has received a shutdown signal'
    - 'The agent has received a shutdown signal'
    - '^Buildkite signal reason: agent_stop$'
    - 'termination signal, sent because the agent was stopped'
    - '^GitLab failure reason: runner_interrupted$'
    - 'Job failed \(system failure\): aborted: (?:terminated|interrupt|quit)'
    - 'We received a request to deprovision'
    - '(?i)spot (?:instance|VM) (?:was |has been |is being )?(?:interrupted|terminated|reclaimed|evicted|pre-?empted)'
    - '(?i)spot (?:instance )?(?:interruption|termination) (?:notice|warning) (?:was )?(?:received|detected)'
    - '(?:[Ii]nstance|VM) (?:\S+ )?(?:was|has been) pre-?empted'
    - 'CANCELLED AT \S+ DUE TO (?:PREEMPTION|NODE FAILURE)'
    - 'The system (?:is going down|will (?:power off|reboot)) (?:for \w+ ?\w* )?(?:NOW|now)!'
    - 'srun: error: Node failure on '
    - '[Ii]nstance is being (?:reclaimed|pre-?empted)|^Host EC2 \(instance \S+\) terminated'
  match:
    - 'The runner has received a shutdown signal. This can happen when the runner service is stopped.'
    - 'The agent has received a shutdown signal.'
    - 'Buildkite signal reason: agent_stop'
    - 'Exited with status 255 (after intercepting the agent''s termination signal, sent because the agent was stopped)'
    - 'GitLab failure reason: runner_interrupted'
    - 'ERROR: Job failed (system failure): aborted: terminated'
    - 'We received a request to deprovision: The request was cancelled by the remote provider.'
    - 'Error: spot instance was reclaimed'
    - 'Spot interruption notice received, stopping the runner'
    - 'Instance ci-worker-4 was preempted'
    - 'slurmstepd: error: *** JOB 5512 ON n14 CANCELLED AT 2026-02-01T10:00:00 DUE TO NODE FAILURE ***'
    - 'The system is going down for poweroff NOW!'
    - 'srun: error: Node failure on node-12'
    - 'Host EC2 (instance i-0a1b) terminated.'
  reject:
    - 'The run was canceled by @maintainer.'
    - 'Buildkite signal reason: cancel'
    - 'slurmstepd: error: *** JOB 5512 ON n14 CANCELLED AT 2026-02-01T10:00:00 DUE TO TIME LIMIT ***'

- id: runner-not-acquired
  reason: No runner took the job.
  any:
    - 'was not acquired by Runner'
    - 'The job was not started because it repeatedly failed to be acquired'
    - '^Buildkite signal reason: (?:agent_refused|stack_error)$'
    - '^GitLab failure reason: (?:scheduler_failure|stuck_pending_with_matching_runners)$'
    - 'An error occurred while provisioning resources'
  match:
    - 'The job was not acquired by Runner of type hosted even after multiple attempts'
    - 'The job was not started because it repeatedly failed to be acquired (5 attempts).'
    - 'Buildkite signal reason: stack_error'
    - 'GitLab failure reason: scheduler_failure'
    - 'An error occurred while provisioning resources (Error Type: Disconnect).'
  reject:
    - 'The job was not started because recent account payments have failed.'
    - 'GitLab failure reason: no_matching_runner'
    - 'GitLab failure reason: stuck_pending_no_matching_runners'
    - 'GitLab failure reason: ci_quota_exceeded'
    - 'Buildkite job expired before an agent took it'
    - 'Buildkite signal reason: process_run_error'

- id: ci-internal-error
  reason: The CI service had an internal error.
  any:
    - 'GitHub Actions has encountered an internal error'
    - 'The hosted runner encountered an error while running your job'
    - 'Internal server error\. Correlation ID'
    - '^GitLab failure reason: (?:api_failure|data_integrity_failure)$'
    - 'An error occurred while generating the build script'
    - 'SynchronousResumeNotSupportedException|Resume after a restart not supported for non-blocking synchronous steps'
  match:
    - 'GitHub Actions has encountered an internal error when running your job.'
    - 'The hosted runner encountered an error while running your job. (Error Type: Disconnect).'
    - 'Internal server error. Correlation ID: 00000000-1111-2222-3333-444444444444'
    - 'GitLab failure reason: api_failure'
    - 'An error occurred while generating the build script.'
    - 'org.jenkinsci.plugins.workflow.steps.SynchronousResumeNotSupportedException: The Pipeline step `checkout` cannot be resumed'
  reject:
    - 'GitLab failure reason: script_failure'
    - 'GitLab failure reason: unknown_failure'
    - 'GitLab failure reason: job_execution_timeout'
