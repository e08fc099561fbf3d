# Kubeflow Trainer, read from pkg/runtime of kubeflow/trainer.
- kind: [TrainingRuntime, ClusterTrainingRuntime]
  consulted: true

- kind: TrainJob
  let:
    runtimeKind: =first(spec.runtimeRef.kind, 'ClusterTrainingRuntime')
    runtime: =cluster.find(runtimeKind + '.trainer.kubeflow.org', spec.runtimeRef.name).spec
    jobs: =runtime.template.spec.replicatedJobs
    nodes: =first(spec.trainer.numNodes, runtime.mlPolicy.numNodes, 1)
    isMPI: =has(runtime.mlPolicy.mpi)
    launcherIsNode: =runtime.mlPolicy.mpi.runLauncherAsNode == true
    trainerContainer:
      name: node
      resources: =spec.trainer.resourcesPerNode
  suspended: =spec.suspend
  gang:
    if: =has(runtime.podGroupPolicy)
  unknown:
    if: =runtime == null
    then: ='its pods are those of ' + runtimeKind + ' ' + first(spec.runtimeRef.name, '') + ', which is not defined'
  pods:
    - each: =jobs
      let:
        job: =item
        isTrainer: =job.template.metadata.labels['trainer.kubeflow.org/trainjob-ancestor-step'] == 'trainer'
        holdsNodes: "=isMPI ? job.name == 'node' : isTrainer"
      part: =job.name
      controller: Job
      name: =name + '-' + job.name + '-0'
      replicas: >-
        =!holdsNodes ? first(job.replicas, 1) * first(job.template.spec.parallelism, 1) :
        launcherIsNode ? math.greatest(nodes - 1, 1) : nodes
      # An initializer has ended before the others start, so it takes none of their room.
      onDemand: =jobs.exists(later, later.dependsOn.exists(d, d.name == job.name && d.status == 'Complete'))
      labels:
        jobset.sigs.k8s.io/jobset-name: =name
        jobset.sigs.k8s.io/replicatedjob-name: =job.name
      template:
        merge:
          - =job.template.spec.template
          - if: =holdsNodes || isTrainer && launcherIsNode
            spec: {containers: [=trainerContainer]}
          - each: =spec.podSpecOverrides
            if: =item.targetJobs.exists(target, target.name == job.name)
            spec: =item
          - each: =spec.podTemplateOverrides
            if: =item.targetJobs.exists(target, target.name == job.name)
            then: =item
          - each: =spec.runtimePatches
            then: =first(item.trainingRuntimeSpec.template.spec.replicatedJobs.filter(j, j.name == job.name)).template.spec.template
    # Without the runtime, only the size is known.
    - if: =has(spec.trainer.resourcesPerNode) && runtime == null
      onDemand: true
      template:
        spec:
          containers: [=trainerContainer]
          tolerations: [{operator: Exists}]
