package pools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/text"
)

// Doubts is a set of the kinds of assumption about pools. One that is in doubt is taken in the way that does least harm.
type Doubts uint8

// The kinds.
const (
	// Sizes are estimated from machine types, and include the provider's DaemonSets.
	Sizes Doubts = 1 << iota
	// Zones are guessed where no file names them.
	Zones
	// Growth is left out for the pools of a dump that has an autoscaler.
	Growth
	// Declarations are the other values of a pool that something unread may set.
	Declarations

	AllDoubts = Sizes | Zones | Growth | Declarations
)

// Assumption is something that was taken for granted.
type Assumption struct {
	Kind Doubts
	// Text reads on from "assumed that".
	Text string
}

// assume keeps the first assumption of each kind, and reports whether that kind is in doubt.
func (r *reader) assume(kind Doubts, format string, args ...any) (isInDoubt bool) {
	if !slices.ContainsFunc(r.Assumptions, func(other Assumption) bool { return other.Kind == kind }) {
		r.Assumptions = append(r.Assumptions, Assumption{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
	return r.in.Doubts&kind != 0
}

const estimatedSizes = "nodes offer no more than is estimated for their machine types; " +
	"a dump, or a pool's allocatable, gives the real amounts"

// keysInDoubt lists those of a pool's assumed keys that are to be taken as unknown.
func (r *reader) keysInDoubt(declared *manifest.Pool) []string {
	hasGuessedZones := slices.Contains(declared.Assumed, manifest.PoolZones)
	return lists.Filter(declared.Assumed, func(key string) bool {
		switch {
		case key == manifest.PoolDaemonSets || strings.HasPrefix(key, manifest.PoolAllocatable):
			return r.assume(Sizes, estimatedSizes)
		case hasGuessedZones && (key == manifest.PoolZones || key == manifest.PoolMaxCount):
			const assumption = "pool %s has %s; name them in the code, or in a further --nodes file"
			return r.assume(Zones, assumption, declared.Name, text.Count(len(declared.Zones), "zone"))
		}
		const assumption = "nothing that could not be read changes pool %s; state it in a further --nodes file"
		return r.assume(Declarations, assumption, declared.Name)
	})
}

// doubtGrowth is for the pools of a dump, which does not show how far they may grow.
func (r *reader) doubtGrowth() {
	hasAutoscaler := r.in.HasAutoscalerPods || slices.ContainsFunc(r.Machines, func(m Machine) bool {
		return slices.ContainsFunc(m.Spec.Taints, kube.IsAutoscalerTaint)
	})
	for _, group := range r.Groups {
		if group.Elastic || group.isBounded {
			continue
		}
		const ofKarpenter = "Karpenter adds no node to pool %s; add nodepools.karpenter.sh to the dump"
		const ofAutoscaler = "the autoscaler adds no node to pool %s; give the pool its maxCount"
		switch {
		case group.Templates[0].Labels[kube.KarpenterPool] != "":
			if r.assume(Growth, ofKarpenter, group.Name) {
				r.growToAnySize(group)
			}
		case hasAutoscaler && r.assume(Growth, ofAutoscaler, group.Name):
			group.MaxNewNodes = kube.MostNodes
		}
	}
}

func (r *reader) growToAnySize(group *Group) {
	group.MaxNewNodes = kube.MostNodes
	model := group.Templates[0].Machine
	model.Allocatable = r.anySize()
	model.open = &openLabels{all: true}
	group.Templates = append(group.Templates, templatesIn(withGuessedZones(nil, lenientZoneCount), model)...)
}
