package rules

var podUnschedulable = rule{
	id:             "pod-unschedulable",
	summary:        "Pods stay Pending, and no more specific rule explains it.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		This covers anti-affinity between different workloads, which binds the pod that has no rule of its own too; nodes that
		are cordoned; and different obstacles on different nodes.

		The scheduler's sentence counts only the first filter that refuses each node. 'schedlint simulate --why' shows it node
		by node.`,
	example: example{inventory: threeNodes, documents: documents(app{}, app{kind: "DaemonSet", name: "miner", pod: `
affinity: #-
  podAntiAffinity: #-
    requiredDuringSchedulingIgnoredDuringExecution: #-
      - topologyKey: kubernetes.io/hostname #-
        labelSelector: {matchLabels: {app: web}} #-`})},
	word: wordPending,
}
