# Knative Serving, read from pkg/reconciler/revision/resources of knative/serving.
- kind: [Service, Configuration]
  let:
    annotations: =spec.template.metadata.annotations
    fewest: =int(first(annotations['autoscaling.knative.dev/min-scale'], annotations['autoscaling.knative.dev/minScale'], 0))
    most: =int(first(annotations['autoscaling.knative.dev/max-scale'], annotations['autoscaling.knative.dev/maxScale'], 0))
    initial: =int(first(annotations['autoscaling.knative.dev/initial-scale'], annotations['autoscaling.knative.dev/initialScale'], 1))
  pods:
    - replicas:
        merge:
          - =fewest
          - if: =initial > fewest
            assume: it runs at its initial scale, and has not scaled down
            then: =initial
      maxReplicas:
        if: =most > 0
        then: =most
      onDemand: =fewest == 0 && initial == 0 && most == 0
      keepsStable:
        assume: a new revision starts whole beside the old one
        then: true
      labels: {serving.knative.dev/configuration: =name}
      sidecars:
        - name: queue-proxy
          resources:
            requests: {cpu: 25m}
      template:
        merge: [=spec.template]
        metadata:
          labels: {serving.knative.dev/service: =name}
        spec:
          containers:
            - if: =annotations.exists(a, a.startsWith('queue.sidecar.serving.knative.dev/'))
              name: queue-proxy
              resources:
                requests:
                  cpu: =annotations['queue.sidecar.serving.knative.dev/cpu-resource-request']
                  memory: =annotations['queue.sidecar.serving.knative.dev/memory-resource-request']
                limits:
                  cpu: =annotations['queue.sidecar.serving.knative.dev/cpu-resource-limit']
                  memory: =annotations['queue.sidecar.serving.knative.dev/memory-resource-limit']
          affinity:
            if: =!has(spec.template.spec.affinity)
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  podAffinityTerm:
                    topologyKey: kubernetes.io/hostname
                    labelSelector:
                      matchLabels: {serving.knative.dev/configuration: =name}
