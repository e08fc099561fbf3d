package cluster

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Change is the step from a base to the unit.
type Change struct {
	// Before are the base's workloads, in the order in which they arrived.
	Before []*Workload
	// Removed are those among them that the unit lacks.
	Removed []*Workload
	// Refused are the updates that the API server turns down.
	Refused []validate.Immutable
}

// NewChange builds the model of a unit that is applied where a base runs. An
// object whose update is refused stays as it was.
func NewChange(base, unit *manifest.Unit, state *manifest.Inventory, options Options) *Cluster {
	before := New(base, state, options)
	old := map[finding.Object]*manifest.Object{}
	change := &Change{Before: before.Workloads}
	for _, object := range before.Objects {
		if !before.Rejects(object) {
			old[object.Ref] = object
		}
	}
	applied := *unit
	applied.Objects = slices.Clone(unit.Objects)
	for i, object := range applied.Objects {
		earlier := old[object.Ref]
		if earlier == nil || manifest.Same(earlier, object) {
			continue
		}
		refused := validate.Update(earlier, object)
		change.Refused = append(change.Refused, refused...)
		invalid := slices.ContainsFunc(
			slices.Concat(object.Faults, validate.Object(object, before.Release)),
			func(f manifest.Fault) bool { return !f.Tolerated && !f.PodsOnly },
		)
		if invalid || len(refused) > 0 {
			kept := *earlier
			kept.Origin, applied.Objects[i] = object.Origin, &kept
		}
	}
	return build(&applied, state, options, change)
}

// linkChange ties each workload to what it was, and lets the old pods count
// against the quotas as they are now.
func (c *Cluster) linkChange() {
	current := map[ID]*Workload{}
	for _, w := range c.Workloads {
		current[w.ID()] = w
	}
	for _, old := range c.Change.Before {
		old.Pod.Charges, old.Budgets = nil, nil
		c.charge(old.Pod)
		c.noteTerms(old.Pod)
		if old.Autoscaler != nil && old.Inherited > 0 {
			old.Replicas = min(max(old.Inherited, old.Autoscaler.Min), old.Autoscaler.Max)
		}
		w := current[old.ID()]
		if w == nil {
			c.Change.Removed = append(c.Change.Removed, old)
			continue
		}
		w.Before, w.Restarts = old, (w.Set != nil || !manifest.Same(old.Object, w.Object)) &&
			!validate.SameTemplate(old.Template, w.Template)
		switch {
		case w.Autoscaler != nil:
			w.Replicas = min(max(old.Replicas, w.Autoscaler.Min), w.Autoscaler.Max)
		case w.Controller.Scales() && !w.StatesReplicas() && !old.StatesReplicas() && !w.Paused && !old.Paused && w.Replicas == w.Declared && old.Autoscaler != nil:
			// An apply leaves alone what neither side names.
			w.Replicas = old.Replicas
		}
	}
}

// StatesReplicas reports whether the manifest has a replica count.
func (w *Workload) StatesReplicas() bool {
	return len(w.Fields.Replicas) > 0 && source.TypeOf(source.Get(w.Node(), w.Fields.Replicas...)) != source.Null
}

// BaseWorkloads lists the base's workloads, if there is a base.
func (c *Cluster) BaseWorkloads() []*Workload {
	if c.Change == nil {
		return nil
	}
	return c.Change.Before
}

func (c *Cluster) removed() []*Workload {
	if c.Change == nil {
		return nil
	}
	return c.Change.Removed
}
