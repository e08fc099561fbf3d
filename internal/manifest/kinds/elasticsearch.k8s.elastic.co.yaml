# Elastic Cloud on Kubernetes (ECK), read from pkg/controller/elasticsearch of elastic/cloud-on-k8s.
- kind: Elasticsearch
  let:
    clusterLabels:
      elasticsearch.k8s.elastic.co/cluster-name: =name
    tiers: [data_content, data_hot, data_warm, data_cold, data_frozen]
    nodeSets:
      - each: =spec.nodeSets
        let:
          config: =item.config
          listed: =first(config['node.roles'], config.node.roles)
          # Before node.roles, each role had a switch of its own.
          switchedOn: >-
            =['master', 'data', 'ingest', 'ml']
            .filter(role, string(first(config['node.' + role], config.node[role], true)) != 'false')
          roles: "=listed == null || type(listed) == string ? switchedOn : listed"
        written: =item
        roles: =roles
        count: =first(item.count, 0)
        master: ="master" in roles
        ingest: ="ingest" in roles
        data: =roles.exists(role, role.startsWith('data') && role != 'data_frozen')
    soleRole: >-
      =first(['master', 'data', 'ingest'].filter(role,
      sum(nodeSets.map(set, set.count)) > 1 && sum(nodeSets.map(set, set[role], set.count)) == 1))
  pods:
    - each: =nodeSets
      let:
        set: =item.written
        roles: =item.roles
        pod: =set.podTemplate.spec
        setName: =name + '-es-' + first(set.name, '')
        setLabels:
          elasticsearch.k8s.elastic.co/statefulset-name: =setName
        stated:
          merge:
            - =set.resources
            - =first(pod.containers.filter(c, c.name == 'elasticsearch')).resources
        # An empty map of limits turns the default off too.
        resources:
          merge:
            - =stated
            - if: =!has(stated.requests) && !has(stated.limits)
              then: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}
        zoneKey: =first(set.zoneAwareness.topologyKey, 'topology.kubernetes.io/zone')
        nodeTerms: =pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
      part: =set.name
      controller: StatefulSet
      name: =setName
      replicas: =item.count
      quorum: "=item.master ? name + '-masters' : ''"
      maxUnavailable:
        if: =first(spec.updateStrategy.changeBudget.maxUnavailable, 1) > 1
        then: =spec.updateStrategy.changeBudget.maxUnavailable
      labels:
        merge: [=clusterLabels, =setLabels]
      template:
        merge: [=set.podTemplate]
        metadata:
          labels:
            merge:
              - each: [master, data, ingest, ml]
                ='elasticsearch.k8s.elastic.co/node-' + item: =string(item in roles)
              - each: =tiers
                ='elasticsearch.k8s.elastic.co/node-' + item: =string(item in roles || 'data' in roles)
            common.k8s.elastic.co/type: elasticsearch
        spec:
          merge:
            - if: =!has(pod.affinity)
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                    - weight: 100
                      podAffinityTerm:
                        topologyKey: kubernetes.io/hostname
                        labelSelector: {matchLabels: =clusterLabels}
            - if: =has(set.zoneAwareness) && !pod.topologySpreadConstraints.exists(c, c.topologyKey == zoneKey)
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: =zoneKey
                  whenUnsatisfiable: DoNotSchedule
                  labelSelector: {matchLabels: =setLabels}
            - if: =has(set.zoneAwareness.zones) && size(set.zoneAwareness.zones) > 0
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - each: "=size(nodeTerms) > 0 ? nodeTerms : [{}]"
                        add:
                          - =item
                          - matchExpressions: [{key: =zoneKey, operator: In, values: =set.zoneAwareness.zones}]
          containers:
            - name: elasticsearch
              resources: =resources
          initContainers:
            - each: =pod.initContainers
              if: =item.name != 'elastic-internal-init-filesystem' && !has(item.resources.requests) && !has(item.resources.limits)
              name: =item.name
              resources: =resources
            - if: =!pod.initContainers.exists(c, c.name == 'elastic-internal-init-filesystem' && size(c.resources) > 0)
              name: elastic-internal-init-filesystem
              resources:
                requests: {cpu: 100m, memory: 50Mi}
                limits: {cpu: 100m, memory: 50Mi}
      claims:
        - =set.volumeClaimTemplates
        - if: =size(set.volumeClaimTemplates) == 0 && !pod.volumes.exists(v, v.name == 'elasticsearch-data')
          metadata: {name: elasticsearch-data}
  budgets:
    # A stated budget is taken as it is, and an empty one switches the default off.
    - if: =size(spec.podDisruptionBudget.spec) > 0
      spec: =spec.podDisruptionBudget.spec
      remedy: "use maxUnavailable: 1"
    - if: =!has(spec.podDisruptionBudget) || size(spec.podDisruptionBudget) > 0 && size(spec.podDisruptionBudget.spec) == 0
      spec:
        selector: {matchLabels: =clusterLabels}
        maxUnavailable: "=soleRole == null ? 1 : 0"
      decidedBy: =spec.nodeSets
      remedy:
        if: =soleRole != null
        then: >-
          ='run more than one ' + soleRole + ' node, since without an Enterprise licence ' +
          'ECK lets no pod go while there is only one; or set podDisruptionBudget'
