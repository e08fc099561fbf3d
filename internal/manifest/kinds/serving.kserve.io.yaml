# KServe, read from inference_service_defaults.go and deployment_reconciler.go of kserve/kserve.
- kind: [ServingRuntime, ClusterServingRuntime]
  consulted: true

- kind: InferenceService
  let:
    mode: =metadata.annotations['serving.kserve.io/deploymentMode']
    isKnative: =!(mode in ['Standard', 'RawDeployment'])
    isStopped: =metadata.annotations['serving.kserve.io/stop'] == 'true'
    formats: [model, sklearn, xgboost, tensorflow, pytorch, triton, onnx, huggingface, pmml, lightgbm, paddle, art]
    defaultSize:
      assume: KServe's default size is 1 CPU and 2Gi, as installed
      requests: {cpu: 1, memory: 2Gi}
      limits: {cpu: 1, memory: 2Gi}
  unknown:
    if: =mode == 'ModelMesh'
    then: its model is served by the shared pods of ModelMesh
  pods:
    - each: [predictor, transformer, explainer]
      if: =item in spec && mode != 'ModelMesh' && !isStopped
      let:
        component: =spec[item]
        model: =first(formats.map(format, format in component, component[format]))
        runtime: >-
          =first(cluster.find('ServingRuntime.serving.kserve.io', model.runtime),
          cluster.find('ClusterServingRuntime.serving.kserve.io', model.runtime)).spec
        mainContainer: =first(component.containers)
        stated:
          merge:
            - =first(runtime.containers).resources
            - "=model == null ? mainContainer.resources : model.resources"
        fewest: =first(component.minReplicas, 1)
        common:
          labels:
            serving.kserve.io/inferenceservice: =name
            component: =item
          template:
            metadata:
              labels:
                merge: [=metadata.labels, =component.labels]
              annotations:
                merge: [=metadata.annotations, =component.annotations]
      then:
        - merge: [=common]
          part: =item
          name: =name + '-' + item
          replicas: =fewest
          maxReplicas:
            if: =first(component.maxReplicas, 0) > 0
            then: =component.maxReplicas
          onDemand: =fewest == 0 && first(component.maxReplicas, 0) == 0
          strategy:
            if: =!isKnative
            then: =first(component.deploymentStrategy, {})
          keepsStable:
            if: =isKnative
            assume: Knative serves it, and starts a new revision whole beside the old one
            then: true
          sidecars:
            - if: =isKnative
              name: queue-proxy
              resources: {requests: {cpu: 25m}}
          template:
            spec:
              merge:
                - if: =model != null && runtime == null
                  tolerations: [{operator: Exists}]
                - if: =model != null && runtime == null
                  assume: its serving runtime adds no tolerations
                  tolerations: []
                - nodeSelector: =runtime.nodeSelector
                  affinity: =runtime.affinity
                  tolerations: =runtime.tolerations
                - =component.without(['resources'])
              containers:
                - name: "=model == null ? first(mainContainer.name, 'kserve-container') : 'kserve-container'"
                  resources:
                    merge:
                      # Each missing request or limit gets its default, so a lone limit is not the request.
                      - if: =runtime == null && [stated.requests, stated.limits].exists(list, !has(list.cpu) || !has(list.memory))
                        then: =defaultSize
                      - =stated
              initContainers:
                - if: =has(model.storageUri) && !model.storageUri.startsWith('pvc://')
                  name: storage-initializer
                  resources:
                    requests: {cpu: 100m, memory: 100Mi}
                    limits: {cpu: 1, memory: 1Gi}
        - if: =has(component.workerSpec)
          assume: each step of its pipeline but the first has one worker
          merge: [=common]
          part: =item + ' workers'
          name: =name + '-' + item + '-worker'
          replicas: =fewest * (first(component.workerSpec.pipelineParallelSize, 2) - 1)
          strategy:
            rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
          template:
            spec:
              merge: [=runtime.workerSpec, =component.workerSpec]
              containers: [{name: worker-container}]
