# GitHub's runner scale sets, read from resourcebuilder.go of actions/actions-runner-controller.
- kind: AutoscalingRunnerSet
  pods:
    - part: runners
      controller: Job
      replicas: =first(spec.minRunners, 0)
      maxReplicas: =spec.maxRunners
      onDemand: =first(spec.minRunners, 0) == 0 && !has(spec.maxRunners)
      labels:
        actions.github.com/scale-set-name: =name
        app.kubernetes.io/component: runner
      template: =spec.template
    # The listener runs beside the controller, and takes nothing from the runners' template.
    - part: listener
      controller: ReplicaSet
      namespace: arc-systems
      labels:
        actions.github.com/scale-set-name: =name
        app.kubernetes.io/component: runner-scale-set-listener
      template:
        merge: [=spec.listenerTemplate]
        spec:
          containers: [{name: listener}]
