# KEDA, read from scale_jobs.go of kedacore/keda.
- kind: ScaledJob
  let:
    job: =spec.jobTargetRef
    podsPerJob: =math.least(first(job.parallelism, 1), first(job.completions, job.parallelism, 1))
  suspended: =metadata.annotations['autoscaling.keda.sh/paused'] == 'true'
  pods:
    - controller: Job
      replicas: =first(spec.minReplicaCount, 0) * podsPerJob
      maxReplicas:
        if: =has(spec.maxReplicaCount)
        then: =spec.maxReplicaCount * podsPerJob
      onDemand: =first(spec.minReplicaCount, 0) == 0 && !has(spec.maxReplicaCount)
      labels: {scaledjob.keda.sh/name: =name}
      template: =job.template
