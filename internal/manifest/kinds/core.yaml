# JupyterHub, read from jupyterhub_config.py of jupyterhub/zero-to-jupyterhub-k8s and from jupyterhub/kubespawner.
# The hub makes a pod for each user, from the chart's values that its Secret holds.
- kind: Secret
  matchLabels: {component: hub}
  let:
    values: =first(self.data.base64Yaml('values.yaml'), self.stringData.yaml('values.yaml'))
    user: =values.singleuser
    scheduling: =values.scheduling
    purpose: =first(scheduling.userPods.nodeAffinity.matchNodePurpose, 'prefer')
    forUsers: {key: hub.jupyter.org/node-purpose, operator: In, values: [user]}
    # Each choice of a profile's options is tried by itself.
    profiles:
      - if: =size(user.profileList) == 0
        title: user
      - each: =user.profileList
        let:
          profile: =item
          title: =first(profile.slug, profile.display_name, string(key))
          choices:
            - each: =profile.profile_options
              then:
                - each: =item.choices
                  title: =title + ' ' + key
                  override:
                    merge: [=profile.kubespawner_override, =item.kubespawner_override]
        then:
          - =choices
          - if: =size(choices) == 0
            title: =title
            override: =profile.kubespawner_override
  if: =has(values.singleuser)
  pods:
    - each: =profiles
      let:
        override: =item.override
        memory: =first(override.mem_guarantee, user.memory.guarantee)
        memoryLimit: =first(override.mem_limit, user.memory.limit)
      part: =item.title
      controller: Job
      onDemand: true
      template:
        metadata:
          labels:
            merge: [=user.extraLabels, =override.extra_labels]
            app: jupyterhub
            component: singleuser-server
        spec:
          nodeSelector:
            merge: [=user.nodeSelector, =override.node_selector]
          tolerations:
            merge:
              - add: [=scheduling.userPods.tolerations, =user.extraTolerations]
              - =override.tolerations
          affinity:
            if: =purpose == 'require'
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [=forUsers]}]
          containers:
            - name: notebook
              resources:
                requests:
                  merge: [=user.extraResource.guarantees, =override.extra_resource_guarantees]
                  cpu: =first(override.cpu_guarantee, user.cpu.guarantee)
                  # The hub's G is Gi.
                  memory:
                    if: =memory != null
                    then: =string((binarySize(memory, 'b') + 1048575) / 1048576) + 'Mi'
                limits:
                  merge: [=user.extraResource.limits, =override.extra_resource_limits]
                  cpu: =first(override.cpu_limit, user.cpu.limit)
                  memory:
                    if: =memoryLimit != null
                    then: =string((binarySize(memoryLimit, 'b') + 1048575) / 1048576) + 'Mi'
