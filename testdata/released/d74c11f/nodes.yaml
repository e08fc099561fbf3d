apiVersion: schedlint/v1
kind: Inventory
kubeVersion: "1.34"
pools:
  - name: nodes
    count: 3
    zones: [z1, z2, z3]
    allocatable: {cpu: 4, memory: 16Gi, pods: 110}
