# Zalando's Postgres operator, read from k8sres.go and connection_pooler.go of zalando/postgres-operator.
# It moves the primary off a cordoned node, even a lone one, so the primary's budget blocks no drain.
- kind: OperatorConfiguration
  consulted: true

- kind: postgresql
  let:
    settings: =first(cluster.everywhere('OperatorConfiguration.acid.zalan.do')).configuration
    kubernetes: =settings.kubernetes
    hasPooler: =first(spec.enableConnectionPooler, has(spec.connectionPooler))
    sets:
      - part: postgres
        controller: StatefulSet
        name: =name
        count: =spec.numberOfInstances
        labels: {application: spilo, cluster-name: =name}
        stated: =spec.resources
        defaults:
          cpu: =first(settings.postgres_pod_resources.default_cpu_request, '100m')
          memory: =first(settings.postgres_pod_resources.default_memory_request, '100Mi')
      - each:
          - if: =hasPooler
            then: pooler
          - if: =spec.enableReplicaConnectionPooler == true
            then: pooler-repl
        part: =item
        controller: Deployment
        name: =name + '-' + item
        count: =first(spec.connectionPooler.numberOfInstances, settings.connection_pooler.connection_pooler_number_of_instances, 2)
        labels:
          application: db-connection-pooler
          cluster-name: =name
          connection-pooler: =name + '-' + item
        stated: =spec.connectionPooler.resources
        defaults:
          cpu: =first(settings.connection_pooler.connection_pooler_default_cpu_request, '500m')
          memory: =first(settings.connection_pooler.connection_pooler_default_memory_request, '100Mi')
  pods:
    - each: =sets
      let:
        isDatabase: =item.part == 'postgres'
        apart:
          topologyKey: =first(kubernetes.pod_antiaffinity_topology_key, 'kubernetes.io/hostname')
          labelSelector: {matchLabels: =item.labels}
      part: "=size(sets) > 1 ? item.part : ''"
      controller: =item.controller
      name: =item.name
      replicas: =item.count
      ordered: =isDatabase && kubernetes.pod_management_policy != 'parallel'
      strategy:
        if: =!isDatabase
      labels: =item.labels
      template:
        spec:
          tolerations: =spec.tolerations
          priorityClassName:
            if: =isDatabase
            then: =first(spec.podPriorityClassName, kubernetes.pod_priority_class_name)
          affinity:
            nodeAffinity: =spec.nodeAffinity
            podAntiAffinity:
              if: =kubernetes.enable_pod_antiaffinity == true
              requiredDuringSchedulingIgnoredDuringExecution:
                - if: =kubernetes.pod_antiaffinity_preferred_during_scheduling != true
                  then: =apart
              preferredDuringSchedulingIgnoredDuringExecution:
                - if: =kubernetes.pod_antiaffinity_preferred_during_scheduling == true
                  then: {weight: 1, podAffinityTerm: =apart}
          containers:
            - name: "=isDatabase ? 'postgres' : 'connection-pooler'"
              resources:
                merge:
                  - if: =!has(item.stated.requests.cpu) || !has(item.stated.requests.memory)
                    assume: the operator gives it the default requests
                    requests: =item.defaults
                  - =item.stated
            - if: =isDatabase
              then: =spec.sidecars
      claims:
        - if: =isDatabase
          metadata: {name: pgdata}
          spec:
            storageClassName: =spec.volume.storageClass
            resources: {requests: {storage: =spec.volume.size}}
