package inventory

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// autoModePools has what tells apart the two NodePools that EKS Auto Mode brings.
var autoModePools = map[string]struct{ architectures, taints string }{
	"general-purpose": {architectures: "amd64"},
	"system":          {architectures: "amd64, arm64", taints: "{key: CriticalAddonsOnly, effect: NoSchedule}"},
}

const autoModePool = `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %s}
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com}
      taints: [%s]
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: [%s]}
        - {key: kubernetes.io/os, operator: In, values: [linux]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
        - {key: eks.amazonaws.com/instance-category, operator: In, values: [c, m, r]}
        - {key: eks.amazonaws.com/instance-generation, operator: Gt, values: ["4"]}
`

// addAutoModePool adds a built-in NodePool, unless the inventory has it.
func (r *reader) addAutoModePool(name string, at source.Location) {
	pool, isBuiltIn := autoModePools[name]
	if !isBuiltIn {
		return
	}
	text := fmt.Sprintf(autoModePool, name, pool.taints, pool.architectures)
	object := manifest.ReadText(at.Path, text, manifest.Options{Live: true}).Objects[0]
	object.Origin = entry{field: source.Field{"autoMode"}, places: everywhere(at)}
	r.add(object)
}

// addAutoModeOfDump goes by the nodes, since the usual dump has no NodePools.
func (r *reader) addAutoModeOfDump() {
	for _, node := range r.nodes {
		labels := node.Value.GetLabels()
		ref := finding.Object{Group: "karpenter.sh", Kind: "NodePool", Name: labels[kube.KarpenterPool]}
		if _, isBuiltIn := autoModePools[ref.Name]; isBuiltIn && labels[kube.ComputeType] == kube.AutoMode &&
			r.seen[ref] == nil {
			at, _ := node.Origin.Locate(nameField)
			r.addAutoModePool(ref.Name, at)
		}
	}
}
