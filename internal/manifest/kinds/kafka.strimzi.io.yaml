# Strimzi, read from KafkaCluster.java, KafkaPool.java and NodeIdAssignor.java of strimzi/strimzi-kafka-operator.
- kind: [Kafka, KafkaNodePool]
  let:
    isPool: =self.kind == 'KafkaNodePool'
    clusterName: "=isPool ? first(metadata.labels['strimzi.io/cluster'], name) : name"
    kafka: "=isPool ? cluster.find('Kafka.kafka.strimzi.io', clusterName) : self"
    pools: >-
      =cluster.neighbours('KafkaNodePool.kafka.strimzi.io')
      .filter(pool, pool.metadata.labels['strimzi.io/cluster'] == clusterName)
    usesPools: =metadata.annotations['strimzi.io/node-pools'] == 'enabled' || size(pools) > 0
    uninheritedLabels: >-
      =metadata.labels.filter(label, label.startsWith('kustomize.toolkit.fluxcd.io/') ||
      label.startsWith('app.kubernetes.io/') && label != 'app.kubernetes.io/part-of')
    # A pool takes from its Kafka's brokers what it does not state itself.
    nodes:
      - if: =isPool
        then: {component: kafka, own: =spec, common: =kafka.spec.kafka}
      - if: =has(spec.kafka.replicas) && !usesPools
        then: {component: kafka, own: =spec.kafka}
      - if: =has(spec.zookeeper.replicas)
        then: {component: zookeeper, own: =spec.zookeeper}
  omitted: =['entityOperator', 'cruiseControl', 'kafkaExporter'].filter(component, component in spec)
  pods:
    - each: =nodes
      let:
        own: =item.own
        pod: =first(own.template.pod, item.common.template.pod)
        isBroker: "=isPool ? 'broker' in spec.roles : item.component == 'kafka'"
        isController: =isPool && 'controller' in spec.roles
        nodeTerms: =pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
      part: "=isPool ? '' : item.component"
      partOf: ='Kafka ' + clusterName
      controller: StatefulSet
      name: "=clusterName + '-' + (isPool ? name : item.component)"
      replicas: =own.replicas
      # The nodes of all pools are numbered together.
      firstOrdinal:
        if: =isPool
        then: =sum(pools.filter(pool, pool.metadata.name < name && type(pool.spec.replicas) == int).map(pool, pool.spec.replicas))
      keepsOrdinals: =isPool
      quorum: "=isController ? clusterName + '-controllers' : item.component == 'zookeeper' ? clusterName + '-zookeeper' : ''"
      labels:
        merge:
          - &componentLabels
            strimzi.io/cluster: =clusterName
            strimzi.io/kind: Kafka
            strimzi.io/name: =clusterName + '-' + item.component
          - if: =isPool
            strimzi.io/pool-name: =name
      template:
        metadata:
          merge:
            - labels: =metadata.labels.without(uninheritedLabels)
            - =pod.metadata
            - if: =isPool
              labels:
                strimzi.io/broker-role: =string(isBroker)
                strimzi.io/controller-role: =string(isController)
          labels:
            strimzi.io/component-type: =item.component
            app.kubernetes.io/name: =item.component
            app.kubernetes.io/instance: =clusterName
            app.kubernetes.io/managed-by: strimzi-cluster-operator
        spec:
          merge:
            - =pod
            - if: =has(kafka.spec.kafka.rack.topologyKey) && isBroker
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - each: "=size(nodeTerms) > 0 ? nodeTerms : [{}]"
                        add:
                          - =item
                          - matchExpressions: [{key: =kafka.spec.kafka.rack.topologyKey, operator: Exists}]
          containers:
            - name: =item.component
              resources: =first(own.resources, item.common.resources)
      claims:
        - each: "=own.storage.type == 'jbod' ? own.storage.volumes : [own.storage]"
          if: =item.type == 'persistent-claim'
          metadata:
            name: "=own.storage.type == 'jbod' ? 'data-' + string(first(item.id, key)) : 'data'"
          spec:
            storageClassName: =item.class
            resources: {requests: {storage: =item.size}}
  budgets:
    # A pool stands in for a Kafka that is not in the unit.
    - each:
        - if: =has(spec.kafka) || isPool && kafka == null
          component: kafka
        - if: =has(spec.zookeeper)
          component: zookeeper
      spec:
        selector: {matchLabels: *componentLabels}
        maxUnavailable: =first(spec[item.component].template.podDisruptionBudget.maxUnavailable, 1)
      remedy: "set maxUnavailable: 1, unless Strimzi's Drain Cleaner moves the pods"

- kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge]
  let:
    suffixes: {KafkaConnect: connect, KafkaMirrorMaker2: mirrormaker2, KafkaBridge: bridge}
    component: =name + '-' + suffixes[self.kind]
  pods:
    - controller: "=self.kind == 'KafkaBridge' ? 'Deployment' : 'StatefulSet'"
      name: =component
      replicas: "=first(spec.replicas, self.kind == 'KafkaBridge' ? 1 : 3)"
      strategy:
        if: =self.kind == 'KafkaBridge'
        type: =spec.template.deployment.deploymentStrategy
        rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
      labels: &ownLabels
        strimzi.io/cluster: =name
        strimzi.io/kind: =self.kind
        strimzi.io/name: =component
      template:
        metadata: =spec.template.pod.metadata
        spec:
          merge: [=spec.template.pod]
          containers:
            - name: =component
              resources: =spec.resources
  budgets:
    - spec:
        selector: {matchLabels: *ownLabels}
        maxUnavailable: =first(spec.template.podDisruptionBudget.maxUnavailable, 1)
