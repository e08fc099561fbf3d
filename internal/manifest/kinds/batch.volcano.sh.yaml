# Volcano, read from mutate_job.go and gang.go of volcano-sh/volcano.
- kind: Job
  gang:
    minimum: "=first(spec.minAvailable, 0) > 0 ? spec.minAvailable : sum(spec.tasks.map(task, first(task.minAvailable, task.replicas, 0)))"
  pods:
    - each: =spec.tasks
      let:
        task: =first(item.name, 'default' + string(key))
      part: =task
      controller: Job
      replicas: =first(item.replicas, 0)
      labels:
        volcano.sh/job-name: =name
        volcano.sh/task-spec: =task
      template:
        merge:
          - spec:
              schedulerName: =first(spec.schedulerName, 'volcano')
              priorityClassName: =spec.priorityClassName
          - =item.template
