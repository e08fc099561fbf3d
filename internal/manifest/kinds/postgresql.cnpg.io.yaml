# CloudNativePG, read from pkg/specs of cloudnative-pg/cloudnative-pg.
- kind: Cluster
  let:
    instanceLabels:
      cnpg.io/cluster: =name
      cnpg.io/podRole: instance
    affinity: =spec.affinity
    isHibernated: =metadata.annotations['cnpg.io/hibernation'] == 'on'
    isInMaintenance: =spec.nodeMaintenanceWindow.inProgress == true && spec.nodeMaintenanceWindow.reusePVC != false
    volumes:
      - if: =has(spec.storage)
        then: {storage: =spec.storage, suffix: ""}
      - if: =has(spec.walStorage)
        then: {storage: =spec.walStorage, suffix: -wal}
      - each: =spec.tablespaces
        storage: =item.storage
        suffix: ='-tbs-' + item.name.lowerAscii().replace('_', '-')
  pods:
    - controller: StatefulSet
      name: =name
      replicas: "=isHibernated ? 0 : spec.instances"
      firstOrdinal: 1
      keepsOrdinals: true
      labels: =instanceLabels
      template:
        metadata:
          merge: [=spec.inheritedMetadata]
          labels:
            app.kubernetes.io/name: postgresql
            app.kubernetes.io/instance: =name
            app.kubernetes.io/component: database
            app.kubernetes.io/managed-by: cloudnative-pg
        spec:
          containers:
            - name: postgres
              resources: =spec.resources
          priorityClassName: =spec.priorityClassName
          schedulerName: =spec.schedulerName
          topologySpreadConstraints: =spec.topologySpreadConstraints
          nodeSelector: =affinity.nodeSelector
          tolerations: =affinity.tolerations
          affinity:
            nodeAffinity: =affinity.nodeAffinity
            podAffinity: =affinity.additionalPodAffinity
            podAntiAffinity:
              add:
                - =affinity.additionalPodAntiAffinity
                - if: =affinity.podAntiAffinityType == 'required' && affinity.enablePodAntiAffinity != false
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - &apart
                      topologyKey: =first(affinity.topologyKey, 'kubernetes.io/hostname')
                      labelSelector: {matchLabels: =instanceLabels}
                - if: =affinity.podAntiAffinityType != 'required' && affinity.enablePodAntiAffinity != false
                  preferredDuringSchedulingIgnoredDuringExecution:
                    - {weight: 100, podAffinityTerm: *apart}
      claims:
        - each: =volumes
          metadata:
            name: ='data' + item.suffix
            generateName: =name + '-%d' + item.suffix
          spec:
            merge: [=item.storage.pvcTemplate]
            storageClassName: =item.storage.storageClass
            resources: {requests: {storage: =item.storage.size}}
  budgets:
    # The operator switches over before a drain, so its two budgets act as one that lets one instance go.
    - if: =spec.enablePDB != false && !isHibernated && !isInMaintenance
      spec:
        selector: {matchLabels: =instanceLabels}
        minAvailable: =math.greatest(first(spec.instances, 1) - 1, 1)
      decidedBy: =spec.instances
      enabledBy: =spec.enablePDB
      remedy: "run 2 instances or more, so that it can switch over, or set enablePDB: false"

- kind: Pooler
  pods:
    - name: =name
      replicas: =spec.instances
      strategy: =first(spec.deploymentStrategy, {})
      labels:
        cnpg.io/poolerName: =name
      template:
        merge: [=spec.template]
        metadata:
          labels:
            cnpg.io/cluster: =spec.cluster.name
            cnpg.io/podRole: pooler
        spec:
          containers: [{name: pgbouncer}]
