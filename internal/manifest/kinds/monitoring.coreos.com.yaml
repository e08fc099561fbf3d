# The Prometheus operator, read from each statefulset.go of prometheus-operator/prometheus-operator.
- kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  let:
    kinds:
      Prometheus: {app: prometheus, prefix: prometheus, container: prometheus, port: 9090}
      PrometheusAgent: {app: prometheus-agent, prefix: prom-agent, container: prometheus, port: 9090}
      Alertmanager: {app: alertmanager, prefix: alertmanager, container: alertmanager, port: 9093, memory: 200Mi}
      ThanosRuler: {app: thanos-ruler, prefix: thanos-ruler, container: thanos-ruler, port: 10902, memory: 200Mi}
    own: =kinds[self.kind]
    isSharded: =own.container == 'prometheus'
    shards: "=isSharded ? math.greatest(first(spec.shards, 1), 1) : 1"
    zones: "=spec.shardingStrategy.mode == 'Topology' ? spec.shardingStrategy.topology.values : []"
    isDaemon: =spec.mode == 'DaemonSet'
    resourceLabels:
      merge:
        - if: =self.kind != 'PrometheusAgent'
          =own.app: =name
        - if: =isSharded
          operator.prometheus.io/name: =name
      app.kubernetes.io/name: =own.app
      app.kubernetes.io/instance: =name
      app.kubernetes.io/managed-by: prometheus-operator
  pods:
    - each: =shards
      let:
        shardLabels:
          merge:
            - =resourceLabels
            - if: =isSharded
              operator.prometheus.io/shard: =string(item)
      part: "=shards > 1 ? 'shard ' + string(item) : ''"
      controller: "=isDaemon ? 'DaemonSet' : 'StatefulSet'"
      name: "=own.prefix + '-' + name + (item > 0 ? '-shard-' + string(item) : '')"
      replicas:
        if: =!isDaemon
        then: =spec.replicas
      ordered: =spec.podManagementPolicy == 'OrderedReady'
      labels: =shardLabels
      sidecars:
        - name: config-reloader
          resources:
            requests: {cpu: 10m, memory: 50Mi}
            limits: {cpu: 10m, memory: 50Mi}
      template:
        metadata: =spec.podMetadata
        spec:
          merge:
            - containers:
                - name: =own.container
                  resources:
                    merge:
                      - requests: {memory: =own.memory}
                      - =spec.resources
                  ports:
                    - if: =spec.listenLocal != true
                      containerPort: =own.port
                - if: =has(spec.thanos)
                  name: thanos-sidecar
                  resources: =spec.thanos.resources
                  ports: [{containerPort: 10901}, {containerPort: 10902}]
            # The spec has the fields of a pod's, but its resources are those of the main container.
            - =spec.without(['resources', 'topologySpreadConstraints'])
            - if: =size(zones) > 0
              nodeSelector:
                topology.kubernetes.io/zone: =zones[item % size(zones)]
          topologySpreadConstraints:
            - each: =spec.topologySpreadConstraints
              merge:
                - =item
                - if: =item.additionalLabelSelectors == 'OnResource'
                  labelSelector: {matchLabels: =resourceLabels}
                - if: =item.additionalLabelSelectors == 'OnShard'
                  labelSelector: {matchLabels: =shardLabels}
      claims:
        - if: =has(spec.storage.volumeClaimTemplate) && !has(spec.storage.emptyDir) && !has(spec.storage.ephemeral) && !isDaemon
          merge:
            - metadata:
                name: =own.prefix + '-' + name + '-db'
            - =spec.storage.volumeClaimTemplate
