# LeaderWorkerSet. The pods of kubernetes-sigs/lws are recorded in the tests.
- kind: LeaderWorkerSet
  let:
    group: =spec.leaderWorkerTemplate
    groups: =first(spec.replicas, 1)
    domain: =metadata.annotations['leaderworkerset.sigs.k8s.io/exclusive-topology']
    rolling: =spec.rolloutStrategy.rollingUpdateConfiguration
    mustSurge: =string(first(rolling.maxUnavailable, 1)) in ['0', '0%']
    roles:
      - role: leader
        count: 1
        template: =first(group.leaderTemplate, group.workerTemplate)
      - if: =first(group.size, 1) > 1
        role: worker
        count: =group.size - 1
        template: =group.workerTemplate
  pods:
    - each: =roles
      let:
        role: =item
        common:
          controller: "=mustSurge ? 'Deployment' : 'StatefulSet'"
          strategy:
            if: =mustSurge
            rollingUpdate: {maxUnavailable: =rolling.maxUnavailable, maxSurge: =role.count}
          claims: =group.volumeClaimTemplates
          template: =role.template
          labels:
            merge:
              - if: =role.role == 'leader'
                leaderworkerset.sigs.k8s.io/worker-index: "0"
            leaderworkerset.sigs.k8s.io/name: =name
      then:
        - if: =domain == null
          merge: [=common]
          part: =role.role
          name: "=role.role == 'leader' ? name : name + '-workers'"
          replicas: =groups * role.count
          podsPerReplica: =role.count
        # Each group takes one domain, and bars the namespace's other groups from it.
        - each: "=domain == null ? 0 : groups"
          let:
            groupKey: =name + '-' + string(item)
          add:
            - =common
            - part: =role.role + ' ' + string(item)
              name: "=role.role == 'leader' ? name : groupKey"
              firstOrdinal: "=role.role == 'leader' ? item : 1"
              replicas: =role.count
              labels:
                leaderworkerset.sigs.k8s.io/group-index: =string(item)
              template:
                metadata:
                  labels: {leaderworkerset.sigs.k8s.io/group-key: =groupKey}
                spec:
                  affinity:
                    if: =domain != ''
                    podAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        - topologyKey: =domain
                          labelSelector:
                            matchLabels: {leaderworkerset.sigs.k8s.io/group-key: =groupKey}
                    podAntiAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        - topologyKey: =domain
                          labelSelector:
                            matchExpressions:
                              - {key: leaderworkerset.sigs.k8s.io/group-key, operator: Exists}
                              - {key: leaderworkerset.sigs.k8s.io/group-key, operator: NotIn, values: [=groupKey]}
