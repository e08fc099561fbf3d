# The Spark operator, read from defaults.go and resourceusage of kubeflow/spark-operator.
- kind: [SparkApplication, ScheduledSparkApplication]
  let:
    app: "=self.kind == 'SparkApplication' ? spec : spec.template"
    conf: =app.sparkConf
    dynamic: =app.dynamicAllocation
    isDynamic: =string(first(dynamic.enabled, conf['spark.dynamicAllocation.enabled'], false)) == 'true'
    instances: "=first(app.executor.instances, conf['spark.executor.instances'], isDynamic ? 0 : 1)"
    initial: =first(dynamic.initialExecutors, conf['spark.dynamicAllocation.initialExecutors'], 0)
    fewest: =first(dynamic.minExecutors, conf['spark.dynamicAllocation.minExecutors'], 0)
    most: =first(dynamic.maxExecutors, conf['spark.dynamicAllocation.maxExecutors'])
    executors: "=isDynamic ? math.greatest(int(instances), int(initial), int(fewest)) : int(instances)"
    mebibyte: 1048576
  suspended: =spec.suspend
  gang:
    if: =has(app.batchScheduler)
  pods:
    - each: [driver, executor]
      let:
        roleName: =item
        role: =app[roleName]
        isExecutor: =roleName == 'executor'
        prefix: ='spark.' + roleName + '.'
        selectorPrefixes:
          - spark.kubernetes.node.selector.
          - ='spark.kubernetes.' + roleName + '.node.selector.'
        heap: =first(role.memory, conf[prefix + 'memory'], '1g')
        heapMi: =binarySize(heap, 'm') / mebibyte
        factor: >-
          =first(conf[prefix + 'memoryOverheadFactor'], app.memoryOverheadFactor,
          conf['spark.kubernetes.memoryOverheadFactor'], app.type in ['Python', 'R'] ? 0.4 : 0.1)
        overhead: =first(role.memoryOverhead, conf[prefix + 'memoryOverhead'], math.greatest(int(double(heapMi) * double(factor)), 384))
        offHeap: "=isExecutor && string(first(conf['spark.memory.offHeap.enabled'], false)) == 'true' ? first(conf['spark.memory.offHeap.size'], 0) : 0"
        pySpark: "=isExecutor && app.type == 'Python' ? first(conf['spark.executor.pyspark.memory'], 0) : 0"
        memory: =string(heapMi + (binarySize(overhead, 'm') + binarySize(offHeap, 'b') + binarySize(pySpark, 'm')) / mebibyte) + 'Mi'
        cpu: =first(role.coreRequest, conf['spark.kubernetes.' + roleName + '.request.cores'], role.cores, conf[prefix + 'cores'], 1)
      part: =roleName
      controller: Job
      replicas: "=isExecutor ? executors : 1"
      maxReplicas:
        if: =isExecutor && isDynamic && most != null
        then: =int(most)
      onDemand: =isExecutor && isDynamic && executors == 0 && most == null
      labels:
        spark-role: =roleName
        sparkoperator.k8s.io/app-name: =name
      template:
        merge:
          - =role.template
          - metadata: {labels: =role.labels, annotations: =role.annotations}
            spec:
              nodeSelector:
                merge:
                  - each: =selectorPrefixes
                    let: {selectorPrefix: =item}
                    merge:
                      - each: =conf
                        if: =key.startsWith(selectorPrefix)
                        =key.substring(size(selectorPrefix)): =item
                  - =app.nodeSelector
                  - =role.nodeSelector
              affinity: =role.affinity
              tolerations: =role.tolerations
              priorityClassName: =role.priorityClassName
              schedulerName: =role.schedulerName
              initContainers: =role.initContainers
              containers:
                - name: ='spark-kubernetes-' + roleName
                  resources:
                    requests: {cpu: =cpu, memory: =memory}
                    limits:
                      cpu: =role.coreLimit
                      memory: =memory
                      =role.gpu.name: =role.gpu.quantity
                - =role.sidecars
