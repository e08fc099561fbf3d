# The OpenSearch operator, read from builders/cluster.go of opensearch-project/opensearch-k8s-operator.
- kind: OpenSearchCluster
  let:
    prefix: "=self.apiVersion.startsWith('opensearch.org/') ? 'opensearch.org/' : 'opster.io/'"
    clusterLabel:
      =prefix + 'opensearch-cluster': =name
  pods:
    - each: =spec.nodePools
      part: =item.component
      controller: StatefulSet
      name: =name + '-' + item.component
      replicas: =item.replicas
      ordered: true
      quorum: "='cluster_manager' in item.roles || 'master' in item.roles ? name + '-managers' : ''"
      labels: &poolLabels
        merge: [=clusterLabel]
        =prefix + 'opensearch-nodepool': =item.component
      template:
        metadata: {labels: =item.labels, annotations: =item.annotations}
        spec:
          nodeSelector: =item.nodeSelector
          tolerations: =item.tolerations
          topologySpreadConstraints: =item.topologySpreadConstraints
          priorityClassName: =item.priorityClassName
          affinity:
            merge:
              - =item.affinity
              - if: =!has(item.affinity)
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                    - weight: 100
                      podAffinityTerm:
                        topologyKey: kubernetes.io/hostname
                        labelSelector: {matchLabels: =clusterLabel}
          initContainers: =item.initContainers
          containers:
            - name: opensearch
              resources: =item.resources
            - =item.sidecarContainers
      claims:
        - if: =!has(item.persistence.emptyDir) && !has(item.persistence.hostPath)
          metadata: {name: data}
          spec:
            storageClassName: =item.persistence.pvc.storageClass
            accessModes: =item.persistence.pvc.accessModes
            resources:
              requests:
                storage: =first(item.diskSize, '30Gi')
    - if: =spec.dashboards.enable == true
      part: dashboards
      name: =name + '-dashboards'
      replicas: =spec.dashboards.replicas
      strategy: {}
      labels: {opensearch.cluster.dashboards: =name}
      template:
        metadata: {labels: =spec.dashboards.labels}
        spec:
          nodeSelector: =spec.dashboards.nodeSelector
          tolerations: =spec.dashboards.tolerations
          affinity: =spec.dashboards.affinity
          containers:
            - name: dashboards
              resources: =spec.dashboards.resources
    # It runs only until the cluster has formed.
    - part: bootstrap
      controller: Job
      onDemand: true
      template:
        spec:
          nodeSelector: =spec.bootstrap.nodeSelector
          tolerations: =spec.bootstrap.tolerations
          affinity: =spec.bootstrap.affinity
          containers:
            - name: opensearch
              resources: =spec.bootstrap.resources
  budgets:
    - each: =spec.nodePools
      if: =item.pdb.enable == true
      spec:
        selector: {matchLabels: *poolLabels}
        minAvailable: =item.pdb.minAvailable
        maxUnavailable: =item.pdb.maxUnavailable
      enabledBy: =item.pdb.enable
