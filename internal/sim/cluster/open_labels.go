package cluster

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// noteOpenLabels says which workloads depend on a node label that is not known. The scheduler lets a pod have
// the benefit of that doubt. It cannot for a topology key, or for a DaemonSet, whose pods would take others' room.
func (b *builder) noteOpenLabels() {
	var kinds []*Node
	for _, pool := range b.Pools {
		if len(pool.Nodes)+pool.MaxNewNodes > 0 && len(pool.TemplateNodes) > 0 &&
			pool.TemplateNodes[0].HasOpenLabels() {
			kinds = append(kinds, pool.TemplateNodes[0])
		}
	}
	if len(kinds) == 0 {
		return
	}
	for _, w := range b.Workloads {
		if w.Simulated() {
			b.noteOpenLabelsOf(w, kinds)
		}
	}
}

func (b *builder) noteOpenLabelsOf(w *Workload, kinds []*Node) {
	terms := podspec.NodeTerms(w.Pod.Spec)
	for _, node := range kinds {
		if key := openTopologyKey(w.Pod, node); key != "" {
			const reason = "it is not known which nodes of pool %s have the label %s"
			w.NotSimulated = fmt.Sprintf(reason, node.Pool.Name, key)
			b.skip(w.Object, "not simulated: "+w.NotSimulated)
			return
		}
		key := node.MatchesByOpenLabel(terms)
		if key == "" || node.Pool.Elastic || w.Pod.Untolerated(node.Spec.Taints) != nil {
			continue
		}
		reason := fmt.Sprintf("the label %s of pool %s is not known", key, node.Pool.Name)
		if w.Controller == DaemonSet {
			w.NotSimulated = reason
			b.skip(w.Object, "not simulated: "+reason)
		} else {
			b.skip(w.Object, reason+", so it is taken to be what the pods select")
		}
		return
	}
}

// openTopologyKey gives a key that a pod requires and that the node lacks as it is written, but may have.
func openTopologyKey(pod *Pod, node *Node) string {
	var keys []string
	for _, spread := range lists.Filter(pod.Spreads, (*podspec.Spread).Hard) {
		keys = append(keys, spread.Key())
	}
	for _, term := range pod.Terms {
		if term.Required {
			keys = append(keys, term.Key())
		}
	}
	for _, key := range keys {
		if !labels.Set(node.Labels).Has(key) && node.IsLabelOpen(key) {
			return key
		}
	}
	return ""
}
