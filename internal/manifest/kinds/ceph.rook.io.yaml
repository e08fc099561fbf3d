# Rook, read from pkg/operator/ceph/cluster and placement.go of rook/rook.
# Each daemon is a Deployment of its own, and they are replaced in turn, as the pods of a StatefulSet are.
- kind: CephCluster
  if: =spec.external.enable != true
  let:
    monitors: =first(spec.mon.count, 3)
    managers: =first(spec.mgr.count, 1)
    discoversDisks: =spec.storage.useAllNodes == true || size(spec.storage.nodes) > 0
    daemons:
      - type: mon
        count: =monitors
        apart: =spec.mon.allowMultiplePerNode != true
        claims: [=spec.mon.volumeClaimTemplate]
      - type: mgr
        count: =managers
        apart: =spec.mgr.allowMultiplePerNode != true
      - each: =spec.storage.storageClassDeviceSets
        type: osd
        deviceSet: =item
        count: =item.count
        claims: =item.volumeClaimTemplates
      - if: =discoversDisks
        type: osd
  pods:
    - each: =daemons
      let:
        daemon: =item
        app: ='rook-ceph-' + daemon.type
        skipsAll: =has(daemon.deviceSet) && spec.storage.onlyApplyOSDPlacement == true
        all: "=skipsAll ? null : spec.placement.all"
        own: =first(daemon.deviceSet.placement, spec.placement[daemon.type])
      part: "=has(daemon.deviceSet) ? 'osd ' + daemon.deviceSet.name : daemon.type"
      controller: StatefulSet
      name: "=has(daemon.deviceSet) ? app + '-' + daemon.deviceSet.name : app"
      replicas: =daemon.count
      onDemand: =!has(daemon.count)
      quorum: "=daemon.type == 'mon' ? app : ''"
      labels:
        app: =app
        ceph.rook.io/DeviceSet: =daemon.deviceSet.name
      template:
        metadata:
          labels:
            merge:
              - =spec.labels.all
              - =spec.labels[daemon.type]
        spec:
          priorityClassName: =first(spec.priorityClassNames[daemon.type], spec.priorityClassNames.all)
          # A daemon's placement replaces the common one field by field, but tolerations add up.
          tolerations:
            add: [=all.tolerations, =own.tolerations]
          topologySpreadConstraints: =first(own.topologySpreadConstraints, all.topologySpreadConstraints)
          affinity:
            nodeAffinity: =first(own.nodeAffinity, all.nodeAffinity)
            podAffinity: =first(own.podAffinity, all.podAffinity)
            podAntiAffinity:
              add:
                - =first(own.podAntiAffinity, all.podAntiAffinity)
                - if: =daemon.apart == true
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - topologyKey: kubernetes.io/hostname
                      labelSelector: {matchLabels: {app: =app}}
          containers:
            - name: =daemon.type
              resources: =first(daemon.deviceSet.resources, spec.resources[daemon.type])
            - if: =daemon.type == 'mgr' && managers > 1
              name: watch-active
              resources: =spec.resources['mgr-sidecar']
      claims:
        - each: =daemon.claims
          merge:
            - metadata: {name: data}
            - =item
  budgets:
    - each:
        - if: =monitors >= 3
          app: rook-ceph-mon
          mayGo: "=monitors >= 5 ? 2 : 1"
        - {app: rook-ceph-mgr, mayGo: 1}
        - if: =size(spec.storage.storageClassDeviceSets) > 0
          then: {app: rook-ceph-osd, mayGo: 1}
      if: =spec.disruptionManagement.managePodBudgets == true
      spec:
        selector: {matchLabels: {app: =item.app}}
        maxUnavailable: =item.mayGo
      decidedBy: =spec.disruptionManagement.managePodBudgets
