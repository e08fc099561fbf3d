package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	// maxNodes is ten times what Kubernetes supports.
	maxNodes = 50_000
	// maxDaemonPods bounds the pods that the pools' daemonSets expand to.
	maxDaemonPods = 500_000
	// maxProblems keeps the report readable when every node repeats a mistake.
	maxProblems = 20
)

var tooManyNodes = fmt.Sprintf("the inventory has more nodes than the limit of %d", maxNodes)

var nameField = source.Field{"metadata", "name"}

// reader builds an inventory from what the formats add to it.
type reader struct {
	Loader
	loaded    Loaded
	inventory *manifest.Inventory
	problems  []finding.Finding
	// failed is set once one of the problems is an error.
	failed bool

	seen       map[finding.Object]*manifest.Object
	nodes      []*manifest.Object
	daemonPods int
	// copies names, for each listed node, the copies of it that its pool's count has added.
	copies map[string][]string

	// current is the input that is being read, and inputOf has the number of that which listed a node.
	current input
	inputOf map[*manifest.Object]int
	// declared are the pools of all inputs, which are added once those have all been read.
	declared []declaration
	// codeVersion is the Kubernetes version that infrastructure code asks for. A dump knows better.
	codeVersion   string
	hasReadModule bool
	// nodeGroups are those of the cluster autoscaler's status.
	nodeGroups []nodeGroup
	usageError error
}

func (r *reader) fail(location source.Location, message, remedy string) {
	r.failed = true
	err := &source.Error{Location: location, Message: message, Remedy: remedy}
	r.problems = append(r.problems, manifest.LoadError(err))
}

// failInput reports an error of the input as a whole.
func (r *reader) failInput(message, remedy string) {
	r.fail(source.Location{Path: r.current.name, Line: 1, Column: 1}, message, remedy)
}

// failAt reports an error in a field of an object.
func (r *reader) failAt(object *manifest.Object, field source.Field, message, remedy string) {
	// Locating parses the document again, which is wasted on a problem that is not shown.
	if r.failed && len(r.problems) >= maxProblems {
		return
	}
	location, _ := object.Origin.Locate(field)
	r.fail(location, message, remedy)
}

// add puts an object into the inventory. It takes each only once, since dumps that are joined may overlap.
func (r *reader) add(object *manifest.Object) {
	earlier := r.seen[object.Ref]
	switch value := object.Value.(type) {
	case *corev1.Node:
		if earlier != nil && value.UID != "" && value.UID == earlier.Value.GetUID() {
			return
		}
		r.checkNode(object, value, earlier)
		completeNode(value)
		r.nodes = append(r.nodes, object)
		r.inputOf[object] = r.current.number
	case *schedulingv1.PriorityClass:
		r.inventory.ListsClasses = true
	}
	// Objects with one generateName and no name are different objects.
	if earlier == nil || object.Value.GetGenerateName() == object.Ref.Name {
		r.seen[object.Ref] = object
		r.inventory.Objects = append(r.inventory.Objects, object)
	}
}

func (r *reader) addPod(pod *corev1.Pod, origin manifest.Origin) {
	r.add(&manifest.Object{Ref: podRef(pod), Value: pod, Origin: origin})
}

func podRef(pod *corev1.Pod) finding.Object {
	return finding.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
}

func nodeRef(name string) finding.Object { return finding.Object{Kind: "Node", Name: name} }

// checkNode checks a node that is about to be added. Earlier is a different node of the same name, or nil.
func (r *reader) checkNode(object *manifest.Object, node *corev1.Node, earlier *manifest.Object) {
	if node.Name == "" {
		r.failAt(object, nameField, "a Node has no name", "add metadata.name")
	}
	r.checkCommas(object, node)
	if earlier != nil && len(r.problems) < maxProblems {
		first, _ := earlier.Origin.Locate(nameField)
		message := fmt.Sprintf("node %s is listed twice, here and at line %d", source.Quote(node.Name), first.Line)
		r.failAt(object, nameField, message, "remove or rename one of them")
	}
	if len(r.nodes) == maxNodes {
		r.failAt(object, nameField, tooManyNodes, "list fewer nodes")
	}
}

// targetLabels are the labels whose values a scenario can name as its targets.
var targetLabels = append([]string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}, kube.PoolLabels...)

// checkCommas refuses a comma in the name of a node, a zone or a pool, because
// commas separate the targets of a scenario.
func (r *reader) checkCommas(object *manifest.Object, node *corev1.Node) {
	const noComma = ", and Kubernetes allows no comma in one"
	if strings.Contains(node.Name, ",") {
		r.failAt(object, nameField, "a Node has the name "+source.Quote(node.Name)+noComma, "rename it")
	}
	for _, key := range targetLabels {
		if value := node.Labels[key]; strings.Contains(value, ",") {
			message := fmt.Sprintf("the label %s is %s", key, source.Quote(value)) + noComma
			r.failAt(object, source.Field{"metadata", "labels", key}, message, "give each node one value")
		}
	}
}

// finish does what needs all the inputs to have been read.
func (r *reader) finish() {
	r.inventory.KubeVersion = cmp.Or(r.inventory.KubeVersion, oldestKubelet(r.nodes))
	r.addPools()
	if r.failed {
		return
	}
	r.addAutoscalerBounds()
	r.addAutoModeOfDump()
	r.copyDaemonPods()
	r.takeCodeVersion()

	if len(r.nodes) == 0 && !r.canGrow() {
		const remedy = "give it the output of `" + kube.DumpCommand + "`, or a `kind: Inventory` with pools"
		r.failInput("the inventory has no node, and no pool that can grow", remedy)
	}
	isOfUnknownSize := func(pool manifest.Pool) bool { return pool.Lacks(manifest.PoolMachineType) }
	mayOfferResources := slices.ContainsFunc(r.nodes, offersResources) ||
		slices.ContainsFunc(r.inventory.Pools, isOfUnknownSize)
	if len(r.nodes) > 0 && !mayOfferResources {
		const message = "no node of the inventory has any cpu or memory"
		r.failAt(r.nodes[0], source.Field{"status"}, message, "give each node its status.allocatable")
	}
}

// skip says in the report what the inventory leaves open.
func (r *reader) skip(path, reason string) {
	r.inventory.Skipped = lists.Union(r.inventory.Skipped, []finding.Skipped{{Path: path, Reason: reason}})
}

// canGrow reports whether a pool, Karpenter or the provider may add nodes.
func (r *reader) canGrow() bool {
	mayHaveNodes := func(pool manifest.Pool) bool { return pool.MaxCount > 0 || pool.Lacks(manifest.PoolMaxCount) }
	isNodePool := func(object *manifest.Object) bool { return object.Ref.Kind == "NodePool" }
	needsNoPools := r.inventory.Autopilot || len(r.inventory.FargateProfiles) > 0
	return needsNoPools ||
		slices.ContainsFunc(r.inventory.Pools, mayHaveNodes) ||
		slices.ContainsFunc(r.inventory.Objects, isNodePool)
}

// offersResources reports whether a node has a resource besides pods, which completeNode gives to all.
func offersResources(node *manifest.Object) bool {
	return len(node.Value.(*corev1.Node).Status.Allocatable) > 1
}
