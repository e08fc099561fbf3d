package validate

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// maxFaults keeps one garbled object from flooding the report.
const maxFaults = 100

// checker collects the faults of one object.
type checker struct {
	object  *manifest.Object
	release kube.Release
	faults  []manifest.Fault
	// node is parsed only when a fault needs it.
	node *yaml.Node
	// podsOnly is set while checking what only the pods are refused for.
	podsOnly bool
}

// add keeps quiet about a field that is undecided or already at fault.
func (c *checker) add(fault manifest.Fault) {
	repeated := func(other manifest.Fault) bool { return !other.Tolerated && slices.Equal(other.Field, fault.Field) }
	if len(c.faults) >= maxFaults || c.object.Undecided(fault.Field) || slices.ContainsFunc(c.faults, repeated) {
		return
	}
	fault.PodsOnly = c.podsOnly && !fault.Tolerated
	c.faults = append(c.faults, fault)
}

// refuse records a fault whose message goes on from the field's path.
func (c *checker) refuse(field source.Field, problem, remedy string) {
	c.add(manifest.Fault{Field: field, Message: describe(field) + " " + problem, Remedy: remedy})
}

// describe clips the keys that are a user's own.
func describe(field source.Field) string {
	clipped := make(source.Field, len(field))
	for i, step := range field {
		clipped[i] = source.Clip(step)
	}
	return clipped.String()
}

// decided reports whether all that a conclusion rests on is known.
func (c *checker) decided(fields ...source.Field) bool {
	return !slices.ContainsFunc(fields, c.object.Undecided)
}

// forPods runs checks that the API server makes of a Pod, but not of a template.
func (c *checker) forPods(check func()) {
	before := c.podsOnly
	c.podsOnly = c.object.Ref.Kind != "Pod"
	check()
	c.podsOnly = before
}

// isDumped reports whether a cluster printed the object, which then holds what
// the API server added and would not take from a user.
func (c *checker) isDumped() bool {
	value := c.object.Value
	return value.GetUID() != "" || value.GetResourceVersion() != "" || !value.GetCreationTimestamp().Time.IsZero()
}

// missing refuses an absent field, unless it may lie under an unknown one.
func (c *checker) missing(field source.Field, remedy string) {
	mayHoldIt := func(fault manifest.Fault) bool {
		depth := len(fault.Field)
		return fault.Kind == manifest.UnknownField && !fault.Tolerated && fault.Meant == nil &&
			depth <= len(field) && field.Within(fault.Field[:depth-1]) && c.lacks(field[:depth])
	}
	if !slices.ContainsFunc(c.object.Faults, mayHoldIt) {
		c.refuse(field, "is required, but missing or empty", remedy)
	}
}

// lacks tells an absent field from one that is written with its zero value.
func (c *checker) lacks(field source.Field) bool {
	if c.node == nil {
		c.node = c.object.Node()
	}
	return source.Get(c.node, field...) == nil
}

type integer interface{ ~int32 | ~int64 }

// atLeast checks a number, which may be absent.
func atLeast[T integer](c *checker, field source.Field, value *T, least T) {
	if value != nil && *value < least {
		c.outOfRange(field, int64(*value), fmt.Sprintf("at least %d", least))
	}
}

// between checks a number, which may be absent.
func between[T integer](c *checker, field source.Field, value *T, least, most T) {
	if value != nil && (*value < least || *value > most) {
		c.outOfRange(field, int64(*value), fmt.Sprintf("from %d to %d", least, most))
	}
}

func (c *checker) outOfRange(field source.Field, value int64, allowed string) {
	if value == 0 && c.lacks(field) {
		c.missing(field, "set it to a number that is "+allowed)
	} else {
		c.refuse(field, fmt.Sprintf("is %d, but must be %s", value, allowed), "write a number that is "+allowed)
	}
}

// oneOf checks an enumeration that must be given.
func oneOf[T ~string](c *checker, field source.Field, value T, allowed ...T) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	choice := alternatives(names)
	if value == "" {
		c.missing(field, "set it to "+choice)
		return false
	}
	remedy := "write " + choice
	if meant, ok := text.Closest(string(value), names); ok {
		remedy = "write " + meant
	}
	c.refuse(field, fmt.Sprintf("is %s, but must be %s", source.Quote(string(value)), choice), remedy)
	return false
}

// emptyOr checks an enumeration that has a default.
func emptyOr[T ~string](c *checker, field source.Field, value T, allowed ...T) bool {
	return value == "" || oneOf(c, field, value, allowed...)
}

// nilOr checks an enumeration that may be absent, but not empty.
func nilOr[T ~string](c *checker, field source.Field, value *T, allowed ...T) {
	if value != nil && c.notEmpty(field, string(*value)) {
		oneOf(c, field, *value, allowed...)
	}
}

// notEmpty checks a string that may be left out, but not be written as "".
func (c *checker) notEmpty(field source.Field, value string) bool {
	if value == "" {
		c.refuse(field, `is "", which is not the same as leaving it out`, "remove it, or give it a value")
	}
	return value != ""
}

func alternatives(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// unique refuses a name that seen already holds, and adds it otherwise.
func (c *checker) unique(field source.Field, name string, seen map[string]bool) {
	if name != "" && seen[name] {
		c.refuse(
			field,
			fmt.Sprintf("is %s, which is already taken", source.Quote(name)),
			"rename or remove one of the two",
		)
	}
	seen[name] = true
}
