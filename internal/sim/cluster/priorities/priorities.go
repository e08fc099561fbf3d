// Package priorities collects the PriorityClasses that a unit can see: the declared ones, the tiers
// that the config names, and the two that are built in. It decides which of them the API server
// refuses, and which is the default.
package priorities

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

// highestUserValue is the largest value that a user's class may have.
const highestUserValue = 1_000_000_000

// SystemPrefix starts the names that Kubernetes keeps for itself.
const SystemPrefix = "system-"

var builtInValues = map[string]int32{
	"system-cluster-critical": 2_000_000_000,
	"system-node-critical":    2_000_001_000,
}

// PriorityClass is a class that is declared, named as a tier, or built in.
type PriorityClass struct {
	// Object is nil unless the class is declared.
	Object        *manifest.Object
	Provenance    provenance.Place
	Name          string
	Value         int32
	Preempts      bool
	GlobalDefault bool
	Description   string
	// System is set for a built-in class, and for a declaration that repeats one.
	System bool
	// ValueUnknown is set when the class exists but its value is not known.
	ValueUnknown bool
	// Rejected is set when the API server refuses the class.
	Rejected bool
	// SecondTo is the default class that already exists, if this one is refused for being a second default.
	SecondTo *PriorityClass
}

// ReservedName reports whether the name is one that users may not give.
func (c *PriorityClass) ReservedName() bool {
	return !c.System && strings.HasPrefix(c.Name, SystemPrefix)
}

// ReservedValue reports whether the value is one that users may not give.
func (c *PriorityClass) ReservedValue() bool { return !c.System && c.Value > highestUserValue }

// PolicyName spells a preemption policy.
func PolicyName(preempts bool) corev1.PreemptionPolicy {
	if preempts {
		return corev1.PreemptLowerPriority
	}
	return corev1.PreemptNever
}

// Classes are all the PriorityClasses that a unit can see.
type Classes struct {
	// All are sorted by descending value, then name.
	All     []*PriorityClass
	Default *PriorityClass
	// PossibleDefaults are those of which the first to be created is the default. Default is the first of them.
	PossibleDefaults []*manifest.Object
	// Complete is set when no other class can exist.
	Complete bool
	byName   map[string]*PriorityClass
}

// Named returns a class, or nil.
func (c *Classes) Named(name string) *PriorityClass { return c.byName[name] }

// Declaration is a PriorityClass object.
type Declaration struct {
	provenance.Object
	// Invalid is set if it fails the API server's validation.
	Invalid bool
}

// New collects the classes. listsAll is set if the inventory says which classes exist.
func New(declarations []Declaration, tiers []policy.Tier, listsAll bool) *Classes {
	c := &Classes{Complete: listsAll || len(tiers) > 0, byName: map[string]*PriorityClass{}}
	for _, declaration := range declarations {
		c.add(declaredClass(declaration))
	}
	for _, tier := range tiers {
		_, isBuiltIn := builtInValues[tier.Name]
		if !isBuiltIn && c.byName[tier.Name] == nil {
			c.add(tierClass(tier))
		}
	}
	for name, value := range builtInValues {
		// An attempt to redefine a built-in class is refused, and leaves that class as it is.
		if declared := c.byName[name]; declared == nil || !declared.System {
			c.add(builtInClass(name, value))
		}
	}
	c.chooseDefault()
	slices.SortStableFunc(c.All, func(a, b *PriorityClass) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name))
	})
	return c
}

func (c *Classes) add(class *PriorityClass) {
	c.All = append(c.All, class)
	c.byName[class.Name] = class
}

func declaredClass(d Declaration) *PriorityClass {
	declared := d.Value.(*schedulingv1.PriorityClass)
	builtInValue, isBuiltIn := builtInValues[d.Ref.Name]
	class := &PriorityClass{
		Object:        d.Object.Object,
		Provenance:    d.Provenance,
		Name:          d.Ref.Name,
		Value:         declared.Value,
		Preempts:      declared.PreemptionPolicy == nil || *declared.PreemptionPolicy != corev1.PreemptNever,
		GlobalDefault: declared.GlobalDefault,
		Description:   declared.Description,
		System:        isBuiltIn && declared.Value == builtInValue && !declared.GlobalDefault,
		ValueUnknown:  len(d.Unchecked) > 0,
	}
	if d.Invalid || class.ReservedName() || class.ReservedValue() {
		if d.Provenance == provenance.InUnit {
			class.Rejected = true
		} else {
			// The fault is reported where the class is defined. Here it only leaves the value open.
			class.ValueUnknown = true
		}
	}
	return class
}

func tierClass(tier policy.Tier) *PriorityClass {
	class := &PriorityClass{
		Provenance:   provenance.InInventory,
		Name:         tier.Name,
		Preempts:     tier.PreemptionPolicy != string(corev1.PreemptNever),
		ValueUnknown: tier.Value == nil,
	}
	if tier.Value != nil {
		class.Value = *tier.Value
	}
	return class
}

func builtInClass(name string, value int32) *PriorityClass {
	return &PriorityClass{Provenance: provenance.InInventory, Name: name, Value: value, Preempts: true, System: true}
}

// chooseDefault lets the default that exists first win. Other units may be meant for
// other clusters, so a default of theirs counts only if it is the only one.
func (c *Classes) chooseDefault() {
	defaults := map[provenance.Place][]*PriorityClass{}
	for _, class := range c.All {
		if class.GlobalDefault && !class.Rejected {
			defaults[class.Provenance] = append(defaults[class.Provenance], class)
		}
	}
	// Only a race lets a cluster have several. The API server then takes the lowest value.
	slices.SortStableFunc(defaults[provenance.InInventory], func(a, b *PriorityClass) int {
		return cmp.Compare(a.Value, b.Value)
	})
	if len(defaults[provenance.InInventory]) == 0 {
		for _, class := range defaults[provenance.InUnit] {
			c.PossibleDefaults = append(c.PossibleDefaults, class.Object)
		}
	}
	for _, class := range slices.Concat(defaults[provenance.InInventory], defaults[provenance.InUnit]) {
		if c.Default == nil {
			c.Default = class
		} else if class.Provenance == provenance.InUnit {
			class.Rejected = true
			class.SecondTo = c.Default
		}
	}
	if others := defaults[provenance.InOtherUnit]; c.Default == nil && len(others) == 1 {
		c.Default = others[0]
	}
}

// WithoutDefault returns a copy of a PriorityClass object that is no default.
func WithoutDefault(object *manifest.Object) *manifest.Object {
	class := object.Value.(*schedulingv1.PriorityClass).DeepCopy()
	class.GlobalDefault = false
	changed := *object
	changed.Value = class
	return &changed
}
