# RabbitMQ's cluster operator, read from internal/resource/statefulset.go of rabbitmq/cluster-operator.
- kind: RabbitmqCluster
  let:
    override: =spec.override.statefulSet.spec
    diskSize: =first(spec.persistence.storage, '10Gi')
    nameLabel:
      app.kubernetes.io/name: =name
  pods:
    - controller: StatefulSet
      name: =name + '-server'
      replicas: =first(override.replicas, spec.replicas, 1)
      ordered: =override.podManagementPolicy == 'OrderedReady'
      quorum: =name + '-server'
      labels:
        merge: [=nameLabel]
        app.kubernetes.io/component: rabbitmq
        app.kubernetes.io/part-of: rabbitmq
      template:
        merge:
          - spec:
              affinity: =spec.affinity
              tolerations: =spec.tolerations
              topologySpreadConstraints:
                - if: =metadata.annotations['rabbitmq.com/disable-default-topology-spread-constraints'] != 'true'
                  maxSkew: 1
                  topologyKey: topology.kubernetes.io/zone
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: =nameLabel}
              containers:
                - name: rabbitmq
                  resources:
                    merge:
                      - =spec.resources
                      - if: =!has(spec.resources)
                        requests: {cpu: 1, memory: 2Gi}
                        limits: {cpu: 2, memory: 2Gi}
              initContainers:
                - name: setup-container
                  resources:
                    requests: {cpu: 20m, memory: 64Mi}
                    limits: {cpu: 20m, memory: 64Mi}
          - =override.template
      claims:
        - =override.volumeClaimTemplates
        # A size of 0 switches persistence off.
        - if: =quantity(diskSize) > 0 && size(override.volumeClaimTemplates) == 0
          metadata: {name: persistence}
          spec:
            storageClassName: =spec.persistence.storageClassName
            resources: {requests: {storage: =diskSize}}
