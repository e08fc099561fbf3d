package inventory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
)

// Shorten writes an inventory in the short form, with all that scheduling depends on. It
// returns a sentence for each thing that the user should know to be missing from it.
func Shorten(inventory *manifest.Inventory) (short []byte, remarks []string) {
	c := contentsOf(inventory)
	nodes, droppedLabels := describeNodes(c.nodes, c.labelSelection())
	var out writer
	out.header(inventory, cmp.Or(inventory.Provider, kube.ProviderOf("", c.nodes).Name))
	out.priorityClasses(c.classes, inventory.ListsClasses)
	out.pools(inventory.Pools, nodes)
	out.workloads(groupPods(c.pods))
	out.objects(lists.Filter(c.others, c.isSimulated))
	out.schedulerConfig(inventory.Scheduler)
	// CI runners take ## for a command. It can only occur in quoted text, where YAML reads the escape as #.
	escaped := strings.ReplaceAll(out.String(), "##", `#\x23`)
	return []byte(escaped), c.remarks(inventory, droppedLabels)
}

// contents holds an inventory's objects by kind, without those that its pools make.
type contents struct {
	nodes   []*corev1.Node
	pods    []*corev1.Pod
	classes []*schedulingv1.PriorityClass
	// others keep the order of the file, which decides between two of a kind.
	others []*manifest.Object
	// owners holds the kind, namespace and name of each pod's owner.
	owners map[finding.Object]bool
	// countsReplicaSets holds the namespaces in which a quota limits them.
	countsReplicaSets map[string]bool
}

func contentsOf(inventory *manifest.Inventory) contents {
	isWritten := writtenByPool(inventory)
	c := contents{owners: map[finding.Object]bool{}, countsReplicaSets: map[string]bool{}}
	for _, object := range inventory.NonPods() {
		switch value := object.Value.(type) {
		case *corev1.Node:
			if !isWritten(object, value.Name) {
				c.nodes = append(c.nodes, value)
			}
		case *schedulingv1.PriorityClass:
			c.classes = append(c.classes, value)
		case *corev1.ResourceQuota:
			if _, isSet := value.Spec.Hard[quotas.ReplicaSetCount]; isSet {
				c.countsReplicaSets[object.Ref.Namespace] = true
			}
			c.others = append(c.others, object)
		default:
			c.others = append(c.others, object)
		}
	}
	slices.SortFunc(c.nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, object := range inventory.Pods() {
		pod, isPod := object.Value.(*corev1.Pod)
		if !isPod || isWritten(object, pod.Spec.NodeName) || hasFinished(pod) {
			continue
		}
		c.pods = append(c.pods, pod)
		for _, owner := range pod.OwnerReferences {
			c.owners[finding.Object{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}] = true
		}
	}
	return c
}

// writtenByPool gives a test of whether a node, or a pod on it, is printed as a part of its pool.
func writtenByPool(inventory *manifest.Inventory) func(object *manifest.Object, node string) bool {
	isWritten := map[string]bool{}
	for _, pool := range inventory.Pools {
		for _, name := range pool.Nodes {
			isWritten[name] = pool.Written != nil
		}
	}
	return func(object *manifest.Object, node string) bool { return isOfPool(object) && isWritten[node] }
}

func hasFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// isSimulated reports whether the simulation would consult an object.
func (c contents) isSimulated(object *manifest.Object) bool {
	switch value := object.Value.(type) {
	case *corev1.Service:
		return len(value.Spec.Selector) > 0
	case *appsv1.ReplicaSet:
		ownsPods := c.owners[finding.Object{Kind: "ReplicaSet", Namespace: object.Ref.Namespace, Name: value.Name}]
		return ownsPods || c.countsReplicaSets[object.Ref.Namespace]
	}
	return keptFields[object.Ref.Kind] != nil
}

// labelSelection gives a test of whether a pod or a volume may select nodes by a label.
func (c contents) labelSelection() func(label string) bool {
	selectors := sync.OnceValue(c.printSelectors)
	answers := map[string]bool{}
	return func(label string) bool {
		if _, isKnown := answers[label]; !isKnown {
			answers[label] = strings.Contains(selectors(), label)
		}
		return answers[label]
	}
}

// printSelectors prints all that selects nodes into one text, in which a label can be searched for.
func (c contents) printSelectors() string {
	var all strings.Builder
	for _, pod := range c.pods {
		fmt.Fprint(&all, pod.Spec.NodeSelector, pod.Spec.Affinity, pod.Spec.TopologySpreadConstraints)
	}
	for _, object := range c.others {
		if volume, ok := object.Value.(*corev1.PersistentVolume); ok {
			fmt.Fprint(&all, volume.Spec.NodeAffinity)
		}
	}
	return all.String()
}

func (c contents) remarks(inventory *manifest.Inventory, droppedLabels []string) (remarks []string) {
	for _, gap := range inventory.Skipped {
		remarks = append(remarks, gap.Reason)
	}
	if len(c.nodes) > 0 && len(c.pods) == 0 {
		remarks = append(remarks, "The dump has no pods, so its nodes count as empty. Take it with "+kube.DumpCommand)
	}
	if len(droppedLabels) > 0 {
		remarks = append(remarks, "Left out the node labels that hold an address: "+strings.Join(droppedLabels, ", "))
	}
	if slices.ContainsFunc(c.nodes, func(node *corev1.Node) bool { return len(node.Status.Images) > 0 }) {
		const remark = "Left out the images that nodes have pulled, so no node is preferred for having a pod's image"
		remarks = append(remarks, remark)
	}
	return remarks
}

// AsJSON turns the short form into one JSON object. Its further documents become the list objects.
func AsJSON(short []byte) ([]byte, error) {
	var documents []json.RawMessage
	for _, document := range source.Split("", short) {
		converted, err := jsonyaml.YAMLToJSON([]byte(document.Text))
		if err != nil {
			return nil, err
		}
		documents = append(documents, converted)
	}

	var keys map[string]json.RawMessage
	if err := json.Unmarshal(documents[0], &keys); err != nil {
		return nil, err
	}
	if len(documents) > 1 {
		keys["objects"], _ = json.Marshal(documents[1:]) // They are JSON already.
	}
	encoded, err := json.MarshalIndent(keys, "", "  ")
	return append(text.JSON(encoded), '\n'), err
}
