// Package inventory reads the cluster that manifests are placed on, from a
// kubectl dump or the short form, and turns the first into the second.
package inventory

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	// MaxNodes is ten times what Kubernetes supports.
	MaxNodes = 50_000
	// MaxDaemonPods bounds the pods that the pools' daemonSets expand to.
	MaxDaemonPods = 500_000

	// maxProblems keeps a mistake that every node repeats readable.
	maxProblems = 20
)

// Read reads a kubectl dump, the short form, or both in one file. The findings
// are of the rules load-error, duplicate-key and quantity-suspicious, and the state is nil if any
// of them is an error.
func Read(path string, data []byte) (*manifest.Inventory, []finding.Finding) {
	result := manifest.Read(path, data, manifest.Options{Live: true})
	r := reader{
		state:    manifest.Inventory{Path: path},
		problems: result.Problems,
		failed:   result.Incomplete,
		seen:     map[finding.Object]*manifest.Object{},
		likes:    map[string][]string{},
	}
	r.state.Skipped = result.Gaps
	for _, document := range result.Untyped {
		// A short form without its apiVersion or kind is told what it lacks.
		if tree, err := document.Parse(); err == nil && source.Get(tree.Root, "pools") != nil {
			r.shortForm(tree)
		}
	}
	for _, object := range result.Objects {
		r.object(object)
	}
	if !r.failed {
		r.finish()
	}
	if r.failed {
		return nil, r.problems[:min(len(r.problems), maxProblems)]
	}
	return &r.state, r.problems
}

type reader struct {
	state    manifest.Inventory
	problems []finding.Finding
	failed   bool
	seen     map[finding.Object]*manifest.Object

	nodes      []*manifest.Object
	daemonPods int
	// likes holds, for each listed node, the nodes that a higher count has added in its image.
	likes map[string][]string
}

func (r *reader) fail(location source.Location, message, remedy string) {
	r.failed = true
	r.problems = append(
		r.problems,
		manifest.LoadError(&source.Error{Location: location, Message: message, Remedy: remedy}),
	)
}

func (r *reader) failAt(object *manifest.Object, field source.Field, message, remedy string) {
	if len(r.problems) < maxProblems || !r.failed {
		location, _ := object.Origin.Locate(field)
		r.fail(location, message, remedy)
	}
}

func (r *reader) object(object *manifest.Object) {
	if document, item := object.Document(); len(item) == 0 &&
		(object.Ref.Kind == "Inventory" || object.Ref.Group == "schedlint") {
		if tree, err := document.Parse(); err == nil {
			r.shortForm(tree)
		}
		return
	}
	if object.Ref.Kind == schedulerKind {
		r.scheduler(object)
	}
	if object.Value == nil {
		return
	}
	if _, custom := object.Value.(*manifest.CustomWorkload); !custom {
		for _, fault := range object.Faults {
			r.failAt(object, fault.Field, fmt.Sprintf("%s: %s", object.Ref, fault.Message), fault.Remedy)
		}
	}
	r.add(object)
}

// add takes each object once, since dumps that are joined may overlap. Two
// nodes of one name and no one UID are a mistake, as one of them was meant to count.
func (r *reader) add(object *manifest.Object) {
	name := source.Field{"metadata", "name"}
	earlier, repeated := r.seen[object.Ref]
	switch value := object.Value.(type) {
	case *corev1.Node:
		if repeated && value.UID != "" && value.UID == earlier.Value.GetUID() {
			return
		}
		r.checkNames(object, value)
		if repeated && len(r.problems) < maxProblems {
			first, _ := earlier.Origin.Locate(name)
			r.failAt(
				object,
				name,
				fmt.Sprintf("node %s is listed twice, here and at line %d", source.Quote(value.Name), first.Line),
				"remove or rename one of them",
			)
		}
		if len(r.nodes) == MaxNodes {
			r.failAt(object, name, tooManyNodes, "list fewer nodes")
		}
		completeNode(value)
		r.nodes = append(r.nodes, object)
	case *schedulingv1.PriorityClass:
		r.state.ListsClasses = true
	}
	if !repeated || object.Value.GetGenerateName() == object.Ref.Name {
		r.seen[object.Ref] = object
		r.state.Objects = append(r.state.Objects, object)
	}
}

// checkNames refuses a comma where Kubernetes does. In a scenario, it parts the targets.
func (r *reader) checkNames(object *manifest.Object, node *corev1.Node) {
	name := source.Field{"metadata", "name"}
	if node.Name == "" {
		r.failAt(object, name, "a Node has no name", "add metadata.name")
	} else if strings.Contains(node.Name, ",") {
		r.failAt(
			object,
			name,
			fmt.Sprintf("a Node has the name %s, and Kubernetes allows no comma in one", source.Quote(node.Name)),
			"rename it",
		)
	}
	for _, key := range append([]string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}, kube.PoolLabels...) {
		if value := node.Labels[key]; strings.Contains(value, ",") {
			r.failAt(
				object,
				source.Field{"metadata", "labels", key},
				fmt.Sprintf(
					"the label %s is %s, and Kubernetes allows no comma in one",
					key,
					source.Quote(value),
				),
				"give each node one value",
			)
		}
	}
}

var tooManyNodes = fmt.Sprintf("the inventory has more nodes than the limit of %d", MaxNodes)

func (r *reader) finish() {
	r.copyDaemons()
	grows := slices.ContainsFunc(r.state.Pools, func(pool manifest.Pool) bool { return pool.MaxCount > 0 }) ||
		slices.ContainsFunc(
			r.state.Objects,
			func(object *manifest.Object) bool { return object.Ref.Kind == "NodePool" },
		)
	offersResources := func(node *manifest.Object) bool { return len(node.Value.(*corev1.Node).Status.Allocatable) > 1 }
	switch {
	case len(r.nodes) == 0 && !grows:
		r.fail(
			source.Location{Path: r.state.Path, Line: 1, Column: 1},
			"the inventory has no node, and no pool that can grow",
			"give it the output of `"+kube.DumpCommand+"`, or a `kind: Inventory` with pools",
		)
	case len(r.nodes) > 0 && !slices.ContainsFunc(r.nodes, offersResources):
		r.failAt(
			r.nodes[0],
			source.Field{"status"},
			"no node of the inventory has any cpu or memory",
			"give each node its status.allocatable",
		)
	}
	if r.state.KubeVersion == "" {
		r.state.KubeVersion = oldestKubelet(r.nodes)
	}
}
