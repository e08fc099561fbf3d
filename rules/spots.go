package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var nameField = source.Field{"metadata", "name"}

// inPod is a field of a workload's pod spec.
func inPod(w *cluster.Workload, field source.Field, label string) fieldRef {
	return fieldRef{w.Object, w.InPod(field...), label}
}

func named(w *cluster.Workload, label string) fieldRef { return fieldRef{w.Object, nameField, label} }

func allNamed(workloads []*cluster.Workload, label string) []fieldRef {
	spots := make([]fieldRef, len(workloads))
	for i, w := range workloads {
		spots[i] = named(w, label)
	}
	return spots
}

// replicasOf is a workload's replica count, or its name if it has none.
func replicasOf(w *cluster.Workload) fieldRef {
	switch {
	case len(w.Fields.Replicas) == 0:
		return named(w, "")
	case w.Declared != w.Replicas:
		return fieldRef{w.Object, w.Fields.Replicas, "its autoscaler makes this " + text.Count(w.Replicas, "replica")}
	case w.Controller == cluster.Job:
		return fieldRef{w.Object, w.Fields.Replicas, text.Count(w.Replicas, "pod") + " at once"}
	}
	return fieldRef{w.Object, w.Fields.Replicas, text.Count(w.Replicas, "replica")}
}

// classOf is where a workload gets its priority.
func classOf(w *cluster.Workload) fieldRef {
	if w.Existing || w.Pod.Spec.PriorityClassName == "" {
		return named(w, classText(w.Pod))
	}
	return inPod(w, source.Field{"priorityClassName"}, classText(w.Pod))
}

func inClass(c *cluster.PriorityClass, key, label string) fieldRef {
	return fieldRef{c.Object, source.Field{key}, label}
}

func keyOfTerm(w *cluster.Workload, term *cluster.Term, label string) fieldRef {
	return inPod(w, term.Field().Key("topologyKey"), label)
}

func inSpread(w *cluster.Workload, spread *cluster.Spread, key, label string) fieldRef {
	return inPod(w, spread.Field().Key(key), label)
}

func boundOf(b *cluster.Budget, label string) fieldRef {
	field, _ := b.Bound()
	return fieldRef{b.Object, field, label}
}

// selectionOf is where a workload chooses its nodes.
func selectionOf(w *cluster.Workload, label string) fieldRef {
	switch spec := &w.Template.Spec; {
	case spec.NodeName != "":
		return inPod(w, source.Field{"nodeName"}, label)
	case len(spec.NodeSelector) > 0:
		return inPod(w, source.Field{"nodeSelector"}, label)
	case cluster.RequiredNodeAffinity(spec) != nil:
		return inPod(w, source.Field{"affinity", "nodeAffinity", cluster.RequiredKey}, label)
	case spec.RuntimeClassName != nil:
		return inPod(w, source.Field{"runtimeClassName"}, label)
	}
	return named(w, label)
}

// requestOf is the largest request for a resource, as it is written.
func requestOf(w *cluster.Workload, name corev1.ResourceName) fieldRef {
	largest := replicasOf(w)
	var most int64
	weigh := func(resources *corev1.ResourceRequirements, at source.Field) {
		side := "limits"
		quantity := resources.Limits[name]
		if request, set := resources.Requests[name]; set {
			side, quantity = "requests", request
		}
		if amount := cluster.ValueOf(name, quantity); amount > most {
			most, largest = amount, inPod(w, at.Key("resources", side, string(name)), "")
		}
	}
	for container := range cluster.Containers(&w.Template.Spec) {
		weigh(&container.Resources, container.Field())
	}
	if w.Template.Spec.Resources != nil {
		weigh(w.Template.Spec.Resources, nil)
	}
	if most > 0 {
		largest.label = fmt.Sprintf("each pod needs %s", amountOf(name, w.Pod.Requests.Get(name)))
	}
	return largest
}

// strategyOf is where a rollout's limits are, or would be, written.
func strategyOf(w *cluster.Workload, label string) fieldRef {
	if len(w.Fields.Rolling) == 0 {
		return named(w, label)
	}
	return fieldRef{w.Object, w.Fields.Rolling, label}
}

// ownClasses lists the classes that the unit defines and the API server takes.
func (p *pass) ownClasses() []*cluster.PriorityClass {
	return slices.DeleteFunc(
		p.userClasses(),
		func(c *cluster.PriorityClass) bool { return c.Provenance != cluster.InUnit },
	)
}

// userClasses lists the classes of known value that any unit defines, the
// highest first.
func (p *pass) userClasses() []*cluster.PriorityClass {
	return slices.DeleteFunc(slices.Clone(p.PriorityClasses.All), func(c *cluster.PriorityClass) bool {
		return c.System || c.Rejected || c.ValueUnknown || c.Provenance == cluster.InInventory
	})
}

// preemptorOf returns the highest user class that can preempt a priority, or nil.
func (p *pass) preemptorOf(priority int32) *cluster.PriorityClass {
	for _, c := range p.PriorityClasses.All {
		if !c.System && !c.Rejected && !c.ValueUnknown && c.Preempts && c.Value > priority {
			return c
		}
	}
	return nil
}
