# The Deployment that Istio makes for a Gateway, read from deploymentcontroller.go of istio/istio.
- kind: Gateway
  # An address that is no single IP names a Deployment that somebody else makes.
  if: >-
    =spec.gatewayClassName in ['istio', 'istio-waypoint'] &&
    size(spec.addresses) < 2 && spec.addresses.all(address, first(address.type, 'IPAddress') == 'IPAddress')
  let:
    parameters: =spec.infrastructure.parametersRef
    patches: "=parameters == null ? null : cluster.find('ConfigMap', parameters.name).data"
    deployment: =patches.yaml('deployment').spec
    autoscaler: =patches.yaml('horizontalPodAutoscaler').spec
    budget: =patches.yaml('podDisruptionBudget').spec
    gatewayLabel:
      gateway.networking.k8s.io/gateway-name: =name
  unknown:
    if: =parameters != null && patches == null
    then: ='its Deployment is patched by ConfigMap ' + first(parameters.name, '') + ', which is not defined'
  pods:
    - if: =parameters == null || patches != null
      name: >-
        =first(metadata.annotations['gateway.istio.io/name-override'],
        spec.gatewayClassName == 'istio' ? name + '-istio' : name)
      replicas: "=autoscaler == null ? deployment.replicas : first(autoscaler.minReplicas, 1)"
      maxReplicas: =autoscaler.maxReplicas
      strategy: =first(deployment.strategy, {})
      labels: =gatewayLabel
      sidecars:
        - name: istio-proxy
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 2, memory: 1Gi}
      template:
        merge:
          - metadata:
              labels:
                merge:
                  - =first(spec.infrastructure.labels, metadata.labels)
                sidecar.istio.io/inject: "false"
            spec:
              containers: [{name: istio-proxy}]
              tolerations: [{operator: Exists}]
          - assume: Istio's settings for the gateway's class add no tolerations
            spec: {tolerations: []}
          - =deployment.template
  budgets:
    - if: =budget != null
      spec:
        merge: [=budget]
        selector: {matchLabels: =gatewayLabel}
