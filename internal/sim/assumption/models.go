// Package assumption keeps what had to be assumed of a unit from making an error. Beside the model
// as assumed, it offers one alternative for each kind of assumption, in which that does not hold.
// models.go builds those, and claim.go names the assumption that a fault or a finding rests on.
// order.go and release_name.go each find the alternatives of one kind.
package assumption

import (
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/validate"
)

// Input is what the models are made from.
type Input struct {
	Unit *manifest.Unit
	// Base and Inventory may be nil.
	Base      *manifest.Unit
	Inventory *manifest.Inventory
	Options   cluster.Options
	// VersionIsAssumed is set if nobody has stated the Kubernetes version of Options.
	VersionIsAssumed bool
}

// Model is one way in which a unit and its cluster may be.
type Model struct {
	Cluster *cluster.Cluster
	// OverBase is the unit applied over its base, or nil.
	OverBase *cluster.Cluster
}

func (in Input) model() Model {
	model := Model{Cluster: cluster.New(in.Unit, in.Inventory, in.Options)}
	if in.Base != nil {
		model.OverBase = cluster.NewChange(in.Base, in.Unit, in.Inventory, in.Options)
	}
	return model
}

// Models are all the ways in which a unit is looked at.
type Models struct {
	Assumed      Model
	alternatives []*Alternative
	// searched gives the alternatives that take a search to find, which only an error is worth.
	searched func() []*Alternative

	// ofUnit is what all of the unit rests on, if anything.
	ofUnit string
	// ofObjects is what was assumed to load an object, and ofPlatform what the model takes for granted about it.
	ofObjects, ofPlatform map[finding.Object]string
	// assumedObjects are those in ofObjects.
	assumedObjects map[finding.Object]*manifest.Object
}

// Alternative is the unit without one kind of assumption.
type Alternative struct {
	// Model is built when it is first asked for, since most units have no error to test.
	Model func() Model
	// assumptionOf names what a claim rests on, if it does not hold here.
	assumptionOf func(Claim) Assumption
	// spares, if set, tells the claims that hold here although they are not found.
	spares func(Claim) bool
	// release, if set, takes the place of the made-up release name.
	release string
}

// Counterpart is what an object of the model as assumed is called in the alternative.
func (a *Alternative) Counterpart(ref finding.Object) finding.Object {
	if a.release != "" {
		ref.Name = strings.ReplaceAll(ref.Name, manifest.MadeUpRelease, a.release)
		ref.Namespace = strings.ReplaceAll(ref.Namespace, manifest.MadeUpRelease, a.release)
	}
	return ref
}

// NewModels builds the model as assumed.
func NewModels(in Input) *Models {
	in.Inventory = cluster.WithoutDeleted(in.Inventory, in.Base, in.Unit)
	m := &Models{Assumed: in.model()}
	c := m.Assumed.Cluster
	if c.Live {
		return m // A dump shows how things are.
	}
	m.ofUnit = in.Unit.Assumption
	m.ofPlatform = c.Assumptions
	m.ofObjects = map[finding.Object]string{}
	m.assumedObjects = map[finding.Object]*manifest.Object{}
	for _, object := range slices.Concat(in.Unit.Objects, in.Unit.Shared) {
		if object.Assumption != "" {
			m.ofObjects[object.Ref] = object.Assumption
			m.assumedObjects[object.Ref] = object
		}
	}

	if len(m.ofObjects) > 0 {
		m.addAlternative(in, nearestOf(m.ofObjects), func(other *Input) {
			other.Unit = withoutAssumed(in.Unit)
			other.Base = withoutAssumed(in.Base)
		})
	}
	m.addPlatformAlternatives(in, c)
	if in.VersionIsAssumed {
		m.addAlternative(in, defaultVersion, func(other *Input) { other.Options.Version = kube.Newest })
		m.addAlternative(in, defaultVersion, func(other *Input) { other.Options.Version = oldestVersionFor(c) })
	}
	m.searched = sync.OnceValue(func() []*Alternative {
		return slices.Concat(orderAlternatives(in, c), releaseNameAlternatives(in, c))
	})
	return m
}

// addPlatformAlternatives tries each kind of assumption alone, in order to name it, and then all together.
func (m *Models) addPlatformAlternatives(in Input, c *cluster.Cluster) {
	var texts []string
	if len(m.ofPlatform) > 0 {
		m.addAlternative(in, nearestOf(m.ofPlatform), func(other *Input) { other.Options.Lenient = true })
		texts = append(texts, nearestOf(m.ofPlatform)(Claim{}).Text)
	}
	for _, assumed := range c.PoolAssumptions {
		m.addAlternative(in, always(assumed.Text), func(other *Input) { other.Options.Doubts = assumed.Kind })
		texts = append(texts, assumed.Text)
	}
	if len(texts) > 1 {
		m.addAlternative(in, always(texts[len(texts)-1]), func(other *Input) {
			other.Options.Lenient = true
			other.Options.Doubts = pools.AllDoubts
		})
	}
}

func (m *Models) addAlternative(in Input, assumptionOf func(Claim) Assumption, change func(*Input)) {
	m.alternatives = append(m.alternatives, newAlternative(in, assumptionOf, change))
}

func (m *Models) allAlternatives() []*Alternative {
	if m.searched == nil {
		return m.alternatives
	}
	return slices.Concat(m.alternatives, m.searched())
}

func newAlternative(in Input, assumptionOf func(Claim) Assumption, change func(*Input)) *Alternative {
	build := func() Model {
		change(&in)
		return in.model()
	}
	return &Alternative{Model: sync.OnceValue(build), assumptionOf: assumptionOf}
}

// withoutAssumed keeps of each object what is certain. It returns nil for nil.
func withoutAssumed(unit *manifest.Unit) *manifest.Unit {
	if unit == nil {
		return nil
	}
	certain := manifest.NewUnit(unit.Name(), certainParts(unit.Objects)...)
	certain.Shared = certainParts(unit.Shared)
	certain.Incomplete = true
	return certain
}

func certainParts(objects []*manifest.Object) (certain []*manifest.Object) {
	for _, object := range objects {
		if object.Assumption == "" {
			certain = append(certain, object)
		} else if part := object.CertainPart(); part != nil {
			certain = append(certain, part)
		}
	}
	return certain
}

// oldestVersionFor gives the oldest version that has all the fields which the unit uses,
// as far as the assumed one has them.
func oldestVersionFor(c *cluster.Cluster) kube.Version {
	oldest := kube.Release{Version: kube.Oldest, Gates: c.Gates}
	for _, object := range c.Objects {
		unavoidable := countTooNew(c.FieldErrors[object])
		for oldest.Version < c.Version && countTooNew(validate.Object(object, oldest)) > unavoidable {
			oldest.Version++
		}
	}
	return oldest.Version
}

func countTooNew(faults []manifest.FieldError) int {
	return len(lists.Filter(faults, func(f manifest.FieldError) bool { return f.Kind == manifest.TooNew }))
}
