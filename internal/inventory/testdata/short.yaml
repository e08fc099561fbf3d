apiVersion: schedlint/v1
kind: Inventory
kubeVersion: "1.33"
provider: eks
priorityClasses:
  batch: {value: -1, preemptionPolicy: Never, globalDefault: true}
  high: 1000
pools:
  - name: general
    count: 3
    zones: [b, a]
    allocatable: {cpu: 3920m, memory: 14999996Ki, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: general
    daemonSets:
      - name: kube-proxy
        requests: {cpu: 100m}
      - name: exporter
        namespace: monitoring
        requests: {cpu: 150m, memory: 64Mi}
        priority: 1000
        hostPorts: [9100, 53/UDP]
        labels:
          app: exporter
  - name: general-cordoned
    count: 1
    zones: [a]
    cordoned: true
    allocatable: {cpu: 3920m, memory: 15000000Ki, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: general
  - name: gpu-pool-a
    count: 3
    zones: [a]
    allocatable: {cpu: 3920m, memory: 30000000Ki, nvidia.com/gpu: 1, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: GPU_pool
      spot: "true"
    taints: ["nvidia.com/gpu=true:NoSchedule"]
  - name: gpu-pool-c
    count: 1
    zones: [c]
    allocatable: {cpu: 3920m, memory: 30000000Ki, nvidia.com/gpu: 1, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: GPU_pool
      spot: "true"
    taints: ["nvidia.com/gpu=true:NoSchedule"]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    audited: "yes"
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fast
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: disks.example
volumeBindingMode: WaitForFirstConsumer
