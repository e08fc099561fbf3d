apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: n1
    annotations: {note: private}
    labels: {kubernetes.io/hostname: n1, topology.kubernetes.io/zone: a, eks.amazonaws.com/nodegroup: general, example.com/ip: 192.0.2.1}
  spec: {}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 15000000Ki, pods: "58", hugepages-2Mi: "0"}
    nodeInfo: {kubeletVersion: v1.34.1}
- apiVersion: v1
  kind: Node
  metadata:
    name: n2
    annotations: {note: private}
    labels: {kubernetes.io/hostname: n2, topology.kubernetes.io/zone: b, eks.amazonaws.com/nodegroup: general}
  spec: {}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 15000008Ki, pods: "58", hugepages-2Mi: "0"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: n3
    annotations: {note: private}
    labels: {kubernetes.io/hostname: n3, topology.kubernetes.io/zone: b, eks.amazonaws.com/nodegroup: general}
  spec: {}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 14999996Ki, pods: "58", hugepages-2Mi: "0"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: n4
    annotations: {note: private}
    labels: {kubernetes.io/hostname: n4, topology.kubernetes.io/zone: a, eks.amazonaws.com/nodegroup: general}
  spec: {unschedulable: true}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 15000000Ki, pods: "58", hugepages-2Mi: "0"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: g1
    annotations: {note: private}
    labels: {kubernetes.io/hostname: g1, topology.kubernetes.io/zone: a, eks.amazonaws.com/nodegroup: GPU_pool, spot: "true"}
  spec: {taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 30000000Ki, pods: "58", hugepages-2Mi: "0", nvidia.com/gpu: "1"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: g2
    annotations: {note: private}
    labels: {kubernetes.io/hostname: g2, topology.kubernetes.io/zone: a, eks.amazonaws.com/nodegroup: GPU_pool, spot: "true"}
  spec: {taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 30000000Ki, pods: "58", hugepages-2Mi: "0", nvidia.com/gpu: "1"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: g3
    annotations: {note: private}
    labels: {kubernetes.io/hostname: g3, topology.kubernetes.io/zone: a, eks.amazonaws.com/nodegroup: GPU_pool, spot: "true"}
  spec: {taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 30000000Ki, pods: "58", hugepages-2Mi: "0", nvidia.com/gpu: "1"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Node
  metadata:
    name: g4
    annotations: {note: private}
    labels: {kubernetes.io/hostname: g4, topology.kubernetes.io/zone: c, eks.amazonaws.com/nodegroup: GPU_pool, spot: "true"}
  spec: {taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]}
  status:
    addresses: [{type: InternalIP, address: 192.0.2.1}]
    allocatable: {cpu: 3920m, memory: 30000000Ki, pods: "58", hugepages-2Mi: "0", nvidia.com/gpu: "1"}
    nodeInfo: {kubeletVersion: v1.33.2-eks-1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: exporter-x
    namespace: monitoring
    labels: {app: exporter, controller-revision-hash: abc}
    ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: exporter, controller: true}]
  spec:
    nodeName: n1
    priority: 1000
    hostNetwork: true
    containers:
    - {name: a, resources: {requests: {cpu: 100m}}, ports: [{containerPort: 9100}, {containerPort: 53, protocol: UDP}]}
    - {name: b, resources: {requests: {cpu: 50m, memory: 64Mi}}, env: [{name: A, value: private}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: kube-proxy-n2, namespace: kube-system, annotations: {kubernetes.io/config.mirror: x}}
  spec: {nodeName: n2, containers: [{name: a, resources: {requests: {cpu: 100m}}}]}
- {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: n1}}
- {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: private}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: system-node-critical}, value: 2000001000}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000, preemptionPolicy: PreemptLowerPriority}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: -1, preemptionPolicy: Never, globalDefault: true}
- {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {kubernetes.io/metadata.name: default}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {audited: "yes"}, annotations: {note: private}}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: disks.example
  parameters: {key: private}
  volumeBindingMode: WaitForFirstConsumer
kind: List
