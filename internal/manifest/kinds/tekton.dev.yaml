# Tekton Pipelines, read from pkg/pod and docs/compute-resources.md of tektoncd/pipeline.
# A task is one pod, and how many run at once is not known.
- kind: [Task, ClusterTask, Pipeline]
  consulted: true

- kind: [Task, ClusterTask, TaskRun, Pipeline, PipelineRun]
  let:
    isRun: =self.kind.endsWith('Run')
    pipeline: >-
      =self.kind == 'Pipeline' ? spec :
      first(spec.pipelineSpec, cluster.find('Pipeline.tekton.dev', spec.pipelineRef.name).spec)
    # Each has the steps of one pod, and what its run says of it.
    tasks:
      - if: =self.kind.endsWith('Task')
        then: {task: =spec}
      - if: =self.kind == 'TaskRun'
        run: =spec
        task: =first(spec.taskSpec, cluster.find(first(spec.taskRef.kind, 'Task') + '.tekton.dev', spec.taskRef.name).spec)
      - if: =self.kind.startsWith('Pipeline')
        then:
          - each: [=pipeline.tasks, =pipeline.finally]
            # A Task that a Pipeline only names is checked where it is defined.
            if: =isRun || has(item.taskSpec)
            name: =item.name
            run: =first(spec.taskRunSpecs.filter(run, run.pipelineTaskName == item.name))
            task: =first(item.taskSpec, cluster.find(first(item.taskRef.kind, 'Task') + '.tekton.dev', item.taskRef.name).spec)
  unknown:
    if: =isRun && (size(tasks) == 0 || tasks.exists(t, !has(t.task)))
    then: it runs a Pipeline or a Task that is not defined here
  pods:
    - each: =tasks
      if: =has(item.task)
      let:
        task: =item.task
        run: =item.run
      part: =item.name
      controller: Job
      onDemand: true
      template:
        spec:
          merge:
            # Only a run places the pod.
            - if: =!isRun
              tolerations: [{operator: Exists}]
            - =first(spec.taskRunTemplate.podTemplate, spec.podTemplate)
            - =first(run.podTemplate, run.taskPodTemplate)
          containers:
            - if: =has(run.computeResources)
              name: steps
              resources: =run.computeResources
            # The steps run in turn, but their requests add up.
            - each: "=has(run.computeResources) ? [] : task.steps"
              let:
                override: =first(first(run.stepSpecs, run.stepOverrides).filter(step, step.name == item.name))
              name: ='step-' + first(item.name, 'unnamed-' + string(key))
              resources:
                merge:
                  - =first(task.stepTemplate.computeResources, task.stepTemplate.resources)
                  - =first(item.computeResources, item.resources)
                  - =first(override.computeResources, override.resources)
            - each: =task.sidecars
              name: ='sidecar-' + first(item.name, 'unnamed-' + string(key))
              resources: =first(item.computeResources, item.resources)
