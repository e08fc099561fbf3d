package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// HighestUserPriority is the largest value that a user's class may have.
const HighestUserPriority = 1_000_000_000

// SystemPrefix starts the names that Kubernetes keeps for itself.
const SystemPrefix = "system-"

var builtInClasses = map[string]int32{
	"system-cluster-critical": 2_000_000_000,
	"system-node-critical":    2_000_001_000,
}

// PriorityClass is a PriorityClass.
type PriorityClass struct {
	// Object is nil for a class that is built in, or named only by policy.
	Object        *manifest.Object
	Provenance    Provenance
	Name          string
	Value         int32
	Preempts      bool
	GlobalDefault bool
	Description   string
	System        bool
	// ValueUnknown is set when the class exists but its value is not known.
	ValueUnknown bool
	// Rejected is set when the API server refuses the class.
	Rejected bool
	// SecondTo is the default class that already exists, if this one is
	// refused for being another.
	SecondTo *PriorityClass
}

// PriorityClasses are the PriorityClasses that a unit can see.
type PriorityClasses struct {
	// All are sorted by descending value, then name.
	All     []*PriorityClass
	Default *PriorityClass
	// Complete is set when no other class can exist.
	Complete bool
	byName   map[string]*PriorityClass
}

// Named returns a class, or nil.
func (c *PriorityClasses) Named(name string) *PriorityClass { return c.byName[name] }

// ReservedName reports whether the name is one that users may not give.
func (c *PriorityClass) ReservedName() bool {
	return !c.System && strings.HasPrefix(c.Name, SystemPrefix)
}

// ReservedValue reports whether the value is one that users may not give.
func (c *PriorityClass) ReservedValue() bool { return !c.System && c.Value > HighestUserPriority }

func (c *Cluster) readClasses(visible []visibleObject, listed bool, known []policy.Tier) {
	classes := &PriorityClasses{Complete: listed || len(known) > 0, byName: map[string]*PriorityClass{}}
	for _, object := range visible {
		if declared, ok := object.Value.(*schedulingv1.PriorityClass); ok {
			classes.add(c.classOf(object, declared))
		}
	}
	for _, class := range known {
		named := &PriorityClass{
			Provenance:   InInventory,
			Name:         class.Name,
			Preempts:     class.PreemptionPolicy != string(corev1.PreemptNever),
			ValueUnknown: class.Value == nil,
		}
		if class.Value != nil {
			named.Value = *class.Value
		}
		if _, builtIn := builtInClasses[class.Name]; !builtIn && classes.byName[class.Name] == nil {
			classes.add(named)
		}
	}
	for name, value := range builtInClasses {
		// A refused attempt to redefine a built-in class leaves it as it is.
		if existing := classes.byName[name]; existing == nil || !existing.System {
			classes.add(&PriorityClass{Provenance: InInventory, Name: name, Value: value, Preempts: true, System: true})
		}
	}
	classes.chooseDefault()
	slices.SortStableFunc(
		classes.All,
		func(a, b *PriorityClass) int {
			return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name))
		},
	)
	c.PriorityClasses = classes
}

func (c *PriorityClasses) add(class *PriorityClass) {
	c.All = append(c.All, class)
	c.byName[class.Name] = class
}

func (c *Cluster) classOf(object visibleObject, declared *schedulingv1.PriorityClass) *PriorityClass {
	value, builtIn := builtInClasses[object.Ref.Name]
	class := &PriorityClass{
		Object: object.Object, Provenance: object.provenance, Name: object.Ref.Name, Value: declared.Value,
		Preempts:      declared.PreemptionPolicy == nil || *declared.PreemptionPolicy != corev1.PreemptNever,
		GlobalDefault: declared.GlobalDefault, Description: declared.Description,
		System:       builtIn && value == declared.Value && !declared.GlobalDefault,
		ValueUnknown: len(object.Unchecked) > 0,
	}
	class.Rejected = c.Rejects(object.Object) || class.ReservedName() || class.ReservedValue()
	if class.Rejected && object.provenance != InUnit {
		// The unit that defines it is told; here it is only of unknown rank.
		class.Rejected, class.ValueUnknown = false, true
	}
	return class
}

// chooseDefault lets the default that exists first win. Other units may be
// meant for other clusters, so theirs counts only when it stands alone.
func (c *PriorityClasses) chooseDefault() {
	claimants := map[Provenance][]*PriorityClass{}
	for _, class := range c.All {
		if class.GlobalDefault && !class.Rejected {
			claimants[class.Provenance] = append(claimants[class.Provenance], class)
		}
	}
	for _, class := range slices.Concat(claimants[InInventory], claimants[InUnit]) {
		if c.Default == nil {
			c.Default = class
		} else if class.Provenance == InUnit {
			class.Rejected = true
			class.SecondTo = c.Default
		}
	}
	if others := claimants[InOtherUnit]; c.Default == nil && len(others) == 1 {
		c.Default = others[0]
	}
}

// rank resolves the pod's priority as the Priority admission plugin does.
func (c *Cluster) rank(w *Workload, pod *Pod) {
	name := pod.Spec.PriorityClassName
	class := c.PriorityClasses.Default
	if name != "" {
		class = c.PriorityClasses.Named(name)
	}
	switch {
	case slices.ContainsFunc(w.Unchecked, func(f source.Field) bool { return slices.Contains(f, "priorityClassName") }):
		pod.PriorityUnknown = true
	case class == nil && name != "":
		pod.PriorityUnknown = true
		w.refuse(
			Refusal{
				Cause:    UnknownClass,
				Field:    w.InPod("priorityClassName"),
				Doubtful: !c.PriorityClasses.Complete || c.Incomplete,
				Reason:   fmt.Sprintf("PriorityClass %q is defined nowhere", name),
			},
		)
	case class == nil:
		pod.Preempts = true
		w.refuseOverrides(pod, "a pod without a class")
	case class.Rejected:
		pod.PriorityUnknown = true
		w.refuse(
			Refusal{
				Cause:  RejectedClass,
				By:     class.Object,
				Reason: fmt.Sprintf("the API server refuses PriorityClass %q", name),
			},
		)
	case class.ValueUnknown:
		pod.PriorityClass, pod.PriorityUnknown = class, true
	default:
		pod.PriorityClass = class
		pod.Priority = class.Value
		pod.Preempts = class.Preempts
		w.refuseOverrides(pod, "PriorityClass "+class.Name)
	}
}

// refuseOverrides refuses a pod that states other values than it is given.
func (w *Workload) refuseOverrides(pod *Pod, giver string) {
	var by *manifest.Object
	if pod.PriorityClass != nil {
		by = pod.PriorityClass.Object
	}
	if stated := pod.Spec.Priority; stated != nil && *stated != pod.Priority {
		w.refuse(Refusal{Cause: PriorityConflict, Field: w.InPod("priority"), By: by, ByField: []string{"value"},
			Reason: fmt.Sprintf("they set priority %d, but %s has %d", *stated, giver, pod.Priority),
			Remedy: "remove priority, and name a class with that value in priorityClassName"})
	}
	if stated := pod.Spec.PreemptionPolicy; stated != nil && *stated != PolicyName(pod.Preempts) {
		w.refuse(
			Refusal{
				Cause:   PriorityConflict,
				Field:   w.InPod("preemptionPolicy"),
				By:      by,
				ByField: []string{"preemptionPolicy"},
				Reason: fmt.Sprintf(
					"they set preemptionPolicy %s, but %s has %s",
					*stated,
					giver,
					PolicyName(pod.Preempts),
				),
				Remedy: "remove preemptionPolicy from the pod, and set it on a PriorityClass that the pod names",
			},
		)
	}
}

// PolicyName spells a preemption policy.
func PolicyName(preempts bool) corev1.PreemptionPolicy {
	if preempts {
		return corev1.PreemptLowerPriority
	}
	return corev1.PreemptNever
}
