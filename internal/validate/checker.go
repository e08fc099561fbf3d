package validate

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// maxFaults keeps one garbled object from flooding the report.
const maxFaults = 100

// checker collects the faults of one object.
type checker struct {
	object  *manifest.Object
	release kube.Release
	faults  []manifest.FieldError
	// node is parsed only when a fault needs it.
	node *yaml.Node
	// podsOnly is set within forPods.
	podsOnly bool
}

// add records a fault, unless its field is undecided or already refused.
func (c *checker) add(fault manifest.FieldError) {
	if len(c.faults) >= maxFaults || c.object.Undecided(fault.Field) {
		return
	}
	for _, earlier := range c.faults {
		if !earlier.Tolerated && slices.Equal(earlier.Field, fault.Field) {
			return
		}
	}
	fault.PodsOnly = c.podsOnly && !fault.Tolerated
	c.faults = append(c.faults, fault)
}

// refuse records a fault. The problem continues a sentence that starts with the field.
func (c *checker) refuse(field source.Field, problem, remedy string) {
	// A step may be a key of the user's own, and of any length.
	clipped := make(source.Field, len(field))
	for i, step := range field {
		clipped[i] = source.Clip(step)
	}
	c.add(manifest.FieldError{Field: field, Message: clipped.String() + " " + problem, Remedy: remedy})
}

// missing refuses an absent field, unless an unknown field may be its misspelling.
func (c *checker) missing(field source.Field, remedy string) {
	for _, fault := range c.object.Faults {
		if c.mayStandFor(fault, field) {
			return
		}
	}
	c.refuse(field, "is required, but missing or empty", remedy)
}

// mayStandFor reports whether a fault is an unknown key that stands in
// the same mapping as an absent field, or as an absent ancestor of that.
func (c *checker) mayStandFor(fault manifest.FieldError, field source.Field) bool {
	isUnexplained := fault.Kind == manifest.UnknownField && !fault.Tolerated && fault.Meant == nil
	depth := len(fault.Field)
	if !isUnexplained || depth > len(field) {
		return false
	}
	return field.Within(fault.Field.Parent()) && c.isAbsent(field[:depth])
}

// isAbsent tells an absent field from one that is written with its zero value.
func (c *checker) isAbsent(field source.Field) bool {
	if c.node == nil {
		c.node = c.object.Node()
	}
	return source.Get(c.node, field...) == nil
}

// isKnown reports whether a check may rely on another field's value: no placeholder or fault hides it.
func (c *checker) isKnown(field source.Field) bool { return !c.object.Undecided(field) }

// forPods runs checks that the API server makes of a Pod, but not of a template.
// A workload that fails them is accepted, and its pods are refused.
func (c *checker) forPods(check func()) {
	before := c.podsOnly
	c.podsOnly = !c.isKind("Pod")
	check()
	c.podsOnly = before
}

// refusePods is refuse within forPods.
func (c *checker) refusePods(field source.Field, problem, remedy string) {
	c.forPods(func() { c.refuse(field, problem, remedy) })
}

func (c *checker) isKind(kinds ...string) bool { return slices.Contains(kinds, c.object.Ref.Kind) }

// isDumped reports whether a cluster printed the object, which then holds what
// the API server added and would not take from a user.
func (c *checker) isDumped() bool {
	value := c.object.Value
	return value.GetUID() != "" || value.GetResourceVersion() != "" || !value.GetCreationTimestamp().Time.IsZero()
}
