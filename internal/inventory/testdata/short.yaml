apiVersion: schedlint/v1
kind: Inventory
kubeVersion: "1.33"
provider: eks
priorityClasses:
  high: 1000
  batch: {value: -1, preemptionPolicy: Never, globalDefault: true}
pools:
  - name: GPU_pool
    count: 4
    allocatable: {cpu: 3920m, memory: 30000000Ki, nvidia.com/gpu: 1, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: GPU_pool
      spot: "true"
    taints: ["nvidia.com/gpu=true:NoSchedule"]
    nodes:
      g1: {zone: a}
      g2: {zone: a}
      g3: {zone: a}
      g4: {zone: c}
  - name: general
    count: 4
    allocatable: {cpu: 3920m, memory: 15000000Ki, pods: 58}
    labels:
      eks.amazonaws.com/nodegroup: general
    nodes:
      n1: {zone: a}
      n2: {zone: b, allocatable: {memory: 15000008Ki}}
      n3: {zone: b, allocatable: {memory: 14999996Ki}}
      n4: {zone: a, cordoned: true}
workloads:
  - namespace: default
    spec: {}
    pods:
      web: n1
  - namespace: kube-system
    annotations: {kubernetes.io/config.mirror: x}
    spec: {containers: [{name: a, resources: {requests: {cpu: 100m}}}]}
    pods:
      kube-proxy-n2: n2
  - namespace: monitoring
    owner: {kind: DaemonSet, name: exporter}
    labels: {app: exporter, controller-revision-hash: abc}
    spec: {containers: [{name: a, ports: [{containerPort: 9100}, {containerPort: 53, protocol: UDP}], resources: {requests: {cpu: 100m}}}, {name: b, resources: {requests: {cpu: 50m, memory: 64Mi}}}], hostNetwork: true, priority: 1000}
    pods:
      x: n1
---
apiVersion: v1
kind: NamespaceList
items:
- {metadata: {name: default, labels: {kubernetes.io/metadata.name: default}}}
- {metadata: {name: shop, labels: {audited: "yes"}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudgetList
items:
- {metadata: {name: web}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClassList
items:
- {metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: disks.example, volumeBindingMode: WaitForFirstConsumer}
