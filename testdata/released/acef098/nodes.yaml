apiVersion: schedlint/v1
kind: Inventory
kubeVersion: "1.34"
provider: eks
pools:
  - name: general
    count: 3
    zones: [z1, z2, z3]
    attachLimit: 25
    allocatable: {cpu: 4, memory: 16Gi, pods: 110}
    labels:
      eks.amazonaws.com/capacityType: ON_DEMAND
      eks.amazonaws.com/nodegroup: general
