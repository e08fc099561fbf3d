package manifest

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

var (
	// irrelevantTrees are the keys below which nothing affects scheduling.
	irrelevantTrees = []string{
		"annotations", "ownerReferences",
		"env", "envFrom", "volumeMounts", "securityContext", "lifecycle",
		"livenessProbe", "readinessProbe", "startupProbe",
		"metrics", "behavior", "scaleTargetRef",
	}
	// relevantTrees are the keys below which everything does, except an amount of storage.
	relevantTrees = []string{
		"selector", "strategy", "updateStrategy",
		"nodeSelector", "affinity", "nodeAffinity", "tolerations", "topologySpreadConstraints", "schedulingGates",
		"limits", "requests", "overhead",
		"hard", "scopeSelector", "scopes",
		"allowedTopologies", "taints", "requirements",
		"selectors", "constraints",
	}
	// relevantKeys are the other keys whose own value affects scheduling.
	relevantKeys = []string{
		"spec", "template", "jobTemplate", "containers", "initContainers", "resources",
		"replicas", "instances", "count", "shards", "parallelism", "completions",
		"suspend", "paused", "podManagementPolicy",
		"priority", "priorityClassName", "preemptionPolicy", "value", "globalDefault",
		"runtimeClassName", "schedulerName", "nodeName", "hostNetwork", "hostPort", "restartPolicy",
		"storageClassName", "volumeBindingMode",
		"minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy",
		"minReplicas", "maxReplicas", "minReplicaCount", "maxReplicaCount",
	}
	// selectedKinds are the kinds whose own labels something may select.
	selectedKinds = []string{"Pod", "Node", "Namespace", "PersistentVolume"}
)

// affectsScheduling reports whether the current field bears on scheduling. A name does not:
// a placeholder in one is kept as text, and still matches its other uses.
func (d *decoder) affectsScheduling() bool {
	lastKey := ""
	for depth, step := range d.path {
		switch {
		case slices.Contains(irrelevantTrees, step):
			return false
		case slices.Contains(relevantTrees, step):
			return !slices.Contains(d.path, "storage")
		case step == "status":
			return d.object.Ref.Kind == "Node"
		case step == "labels":
			return d.labelAffectsScheduling(depth)
		case !source.IsIndex(step):
			lastKey = step
		}
	}
	return slices.Contains(relevantKeys, lastKey)
}

// labelAffectsScheduling is affectsScheduling for a path that has "labels" at a depth.
func (d *decoder) labelAffectsScheduling(depth int) bool {
	if isOneLabel := len(d.path) == depth+2; isOneLabel {
		key := d.path.Last()
		if isBuildLabel(key) && !isSelected(d.root, key) {
			return false
		}
	}
	// The object's own labels are at metadata.labels, and any deeper ones are a template's.
	ofTemplate := depth > 1
	return ofTemplate || slices.Contains(selectedKinds, d.object.Ref.Kind)
}

// isBuildLabel recognizes the labels that a pipeline stamps on pods, such as
// app.kubernetes.io/version. One of them should not keep a workload unchecked.
func isBuildLabel(key string) bool {
	lastWord := key[strings.LastIndexAny(key, "/-._")+1:]
	return slices.Contains([]string{"version", "chart", "commit", "build", "sha", "revision", "tag"}, lastWord)
}

// isSelected reports whether anything below node, other than a set of labels,
// mentions a label's key.
func isSelected(node *yaml.Node, label string) bool {
	if node.Value == label {
		return true
	}
	for key, value := range source.Pairs(node) {
		if key.Value == label || key.Value != "labels" && isSelected(value, label) {
			return true
		}
	}
	return slices.ContainsFunc(source.Elements(node), func(item *yaml.Node) bool { return isSelected(item, label) })
}
