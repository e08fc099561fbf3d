package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Unit is a set of objects that are deployed together, and so are checked together.
type Unit struct {
	name string
	// Objects are those to check, each identity once, in a stable order.
	Objects []*Object
	// Shared are the cluster-scoped objects that other units define. They are
	// visible here, but checked there.
	Shared []*Object
	// Incomplete is set when the unit also deploys something that could not
	// be read, such as a remote chart or a file that does not parse.
	Incomplete bool
	// Assumption is what had to be assumed to render the whole unit, if anything.
	Assumption string
	// Live is set for a unit with no objects, which stands for what runs in the inventory.
	Live bool
	// Deployment tells which other units may run on the same nodes.
	Deployment Deployment
}

// Deployment is what a repository says about where a unit runs. It is not the Kubernetes kind.
type Deployment struct {
	// Cluster is equal for units that go to one cluster, and empty if the cluster is not known.
	Cluster string
	// Bases name the charts and files that its pods are made from. Two units that share
	// one are variants of the same application, and do not run side by side.
	Bases []string
	// Chart is the chart's name, if the unit is a chart that nothing is known to install.
	Chart string
	// Undeployed is set if the unit is taken to run nowhere, and gives the reason.
	Undeployed string
}

// NewUnit returns a unit with these objects.
func NewUnit(name string, objects ...*Object) *Unit { return &Unit{name: name, Objects: objects} }

// Name is the unit's path, or the name of its environment or GitOps object.
func (u *Unit) Name() string { return u.name }

// Renamed returns a copy with another name, which shares the objects.
func (u *Unit) Renamed(name string) *Unit {
	renamed := *u
	renamed.name = name
	return &renamed
}

// Sort puts objects in an order that does not depend on their files.
func Sort(objects []*Object) {
	slices.SortFunc(objects, func(a, b *Object) int { return a.Ref.Compare(b.Ref) })
}

// CompareWritten orders objects as kubectl applies them: by file, and then by their place in it.
func CompareWritten(a, b *Object) int {
	first, _ := a.Document()
	second, _ := b.Document()
	return cmp.Or(strings.Compare(first.Path, second.Path), first.Line-second.Line)
}
