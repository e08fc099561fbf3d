# JobSet. The pods of kubernetes-sigs/jobset are recorded in the tests.
- kind: JobSet
  suspended: =spec.suspend
  pods:
    - each: =spec.replicatedJobs
      let:
        job: =item
        jobs: =first(job.replicas, 1)
        parallelism: =first(job.template.spec.parallelism, 1)
        podsPerJob: =math.least(parallelism, first(job.template.spec.completions, parallelism))
        exclusive: alpha.jobset.sigs.k8s.io/exclusive-topology
        domain: =first(job.template.metadata.annotations[exclusive], metadata.annotations[exclusive])
        common:
          controller: Job
          # It has ended before the others start, so it takes none of their room.
          onDemand: =spec.replicatedJobs.exists(later, later.dependsOn.exists(d, d.name == job.name && d.status == 'Complete'))
          template: =job.template.spec.template
          labels:
            jobset.sigs.k8s.io/jobset-name: =name
            jobset.sigs.k8s.io/replicatedjob-name: =job.name
      then:
        - if: =domain == null
          merge: [=common]
          part: =job.name
          name: =name + '-' + job.name + '-0'
          replicas: =jobs * podsPerJob
        # Each Job takes one domain, and bars from it the other Jobs of its priority.
        - each: "=domain == null ? 0 : jobs"
          let:
            jobName: =name + '-' + job.name + '-' + string(item)
            jobKey: =first(metadata.namespace, 'default') + '.' + jobName
            priority: =first(job.template.spec.template.spec.priorityClassName, '0')
          add:
            - =common
            - part: =job.name + ' ' + string(item)
              name: =jobName
              replicas: =podsPerJob
              labels:
                jobset.sigs.k8s.io/job-index: =string(item)
              template:
                metadata:
                  labels:
                    jobset.sigs.k8s.io/job-key: =jobKey
                    jobset.sigs.k8s.io/priority: =priority
                spec:
                  affinity:
                    if: =domain != ''
                    podAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        - topologyKey: =domain
                          labelSelector:
                            matchLabels: {jobset.sigs.k8s.io/job-key: =jobKey}
                    podAntiAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        - topologyKey: =domain
                          namespaceSelector: {}
                          labelSelector:
                            matchLabels: {jobset.sigs.k8s.io/priority: =priority}
                            matchExpressions: [{key: jobset.sigs.k8s.io/job-key, operator: NotIn, values: [=jobKey]}]
