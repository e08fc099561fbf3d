# The shop's cluster: a node in each of three zones, and one that is kept for GPU work.
apiVersion: schedlint/v1
kind: Inventory
kubeVersion: "1.34"
pools:
  - name: general
    count: 3
    zones: [a, b, c]
    allocatable: {cpu: 3920m, memory: 15Gi, pods: 58}
  - name: gpu
    count: 1
    zones: [a]
    allocatable: {cpu: 8, memory: 30Gi, nvidia.com/gpu: 1}
    labels: {accelerator: t4}
    taints: ["nvidia.com/gpu=true:NoSchedule"]
