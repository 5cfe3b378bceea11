- id: pod-evicted
  reason: Kubernetes evicted the job's pod.
  machine: true
  any:
    - 'The node (?:was low on resource|had condition): '
    - 'Reason: (?:Evicted|NodeShutdown|NodeLost|Preempting|UnexpectedAdmissionError)\b'
    - '[Pp]od "?\S+ (?:was evicted|was preempted|is disrupted)'
    - 'Pod was (?:terminated in response to imminent node shutdown|rejected: Node)'
    - 'EvictionByEvictionAPI|PreemptionByScheduler|DeletionByTaintManager|TerminationByKubelet'
    - 'Preempted (?:by (?:a )?pod|in order to admit critical pod)'
    - 'Job failed \(system failure\): pods? "\S+" not found'
  match:
    - 'Message: The node was low on resource: ephemeral-storage.'
    - 'ci/build-7 Pod just failed. Reason: NodeShutdown'
    - 'ERROR: Job failed (system failure): pod "ci/runner-7" is disrupted: reason "Drain"'
    - 'Pod was terminated in response to imminent node shutdown.'
    - 'DisruptionTarget: PreemptionByScheduler'
    - 'Preempted by pod 7f3a on node pool-2'
    - 'ERROR: Job failed (system failure): pods "runner-7" not found'
  reject:
    - 'Container build was terminated (Exit Code: 137, Reason: OOMKilled)'
    - 'Error from server (NotFound): pods "web-0" not found'

- id: pod-not-scheduled
  reason: Kubernetes could not start the job's pod.
  any:
    - 'timed out waiting for pod to start'
    - '0/\d+ nodes are available: .*(?:Insufficient|[Tt]oo many pods|unschedulable|not-ready|unreachable|-pressure)'
    - 'Failed to create pod sandbox'
    - 'failed to assign an IP address to container'
    - 'pod failed to come online'
    - 'Agent is not connected after \d+ seconds|Timed out waiting for \[\d+\] milliseconds for \[Pod\]'
  match:
    - 'ERROR: Job failed (system failure): prepare environment: waiting for pod running: timed out waiting for pod to start.'
    - 'Unschedulable: "0/6 nodes are available: 6 Insufficient cpu."'
    - 'Failed to create pod sandbox: rpc error: code = DeadlineExceeded'
    - 'add cmd: failed to assign an IP address to container'
    - 'Error: pod failed to come online with error: Error: Pod runner-7-workflow is unhealthy with phase status Pending'
    - 'java.lang.IllegalStateException: Agent is not connected after 1000 seconds, status: Running'
  reject:
    - '0/6 nodes are available: 6 node(s) didn''t match Pod''s node affinity/selector.'
    - 'error: timed out waiting for the condition on pods/web-0'
    - 'Back-off restarting failed container web'

- id: kubernetes-api
  reason: The Kubernetes control plane did not answer.
  any:
    - 'etcdserver: (?:request timed out|leader changed|no leader|too many requests)'
    - 'the server was unable to return a response in the time allotted'
    - 'the server is currently unable to handle the request'
    - 'error dialing backend: '
    - 'Operation cannot be fulfilled on resourcequotas'
    - 'has prevented the request from succeeding|request did not complete within (?:the )?(?:requested|allowed) '
  match:
    - 'Error from server: etcdserver: leader changed'
    - 'Error from server (Timeout): the server was unable to return a response in the time allotted'
    - 'Error from server (ServiceUnavailable): the server is currently unable to handle the request'
    - 'error dialing backend: remote error: tls: internal error'
    - 'Operation cannot be fulfilled on resourcequotas "ci": the object has been modified'
    - 'Error from server (Timeout): Timeout: request did not complete within requested timeout'
  reject: ['Error from server (Forbidden): pods is forbidden']

- id: cloud-capacity
  reason: The cloud had no machine to give.
  any:
    - 'InsufficientInstanceCapacity|ZONE_RESOURCE_POOL_EXHAUSTED|ZonalAllocationFailed'
    - 'does not have enough resources available to fulfill the request'
  match:
    - 'An error occurred (InsufficientInstanceCapacity) when calling the RunInstances operation'
    - 'The zone ''zones/west-1'' does not have enough resources available to fulfill the request.'
  reject: ['An error occurred (VcpuLimitExceeded) when calling the RunInstances operation']
