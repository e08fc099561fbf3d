package cluster

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Ordinal is the number in the name of a StatefulSet's pod. The index counts its pods from 0.
func (w *Workload) Ordinal(index int) int {
	kept := w.keptOrdinals
	switch {
	case len(kept) == 0:
		return w.FirstOrdinal + index
	case index < len(kept):
		return kept[index]
	}
	return kept[len(kept)-1] + 1 + index - len(kept)
}

// ordinalOf is the reverse of Ordinal, for the name of a pod.
func (w *Workload) ordinalOf(podName string) (index int, isKnown bool) {
	ordinal, err := strconv.Atoi(strings.TrimPrefix(podName, w.StatefulSetName()+"-"))
	if len(w.keptOrdinals) > 0 {
		index = slices.Index(w.keptOrdinals, ordinal)
		return index, err == nil && index >= 0
	}
	return ordinal - w.FirstOrdinal, err == nil
}

var digits = regexp.MustCompile(`\d+`)

// readKeptOrdinals takes from the inventory the numbers that an operator has given: those of the
// pods, and where those are too few, those of the claims.
func (b *builder) readKeptOrdinals() {
	for _, w := range b.Workloads {
		if w.Set == nil || !w.Set.KeepsOrdinals {
			continue
		}
		podName := func(ordinal int) string { return w.StatefulSetName() + "-" + strconv.Itoa(ordinal) }
		kept := b.existingOrdinals("Pod", w.Ref.Namespace, podName)
		if len(kept) < w.Replicas && len(w.ClaimTemplates) > 0 {
			claimName := func(ordinal int) string {
				return storage.ClaimName(&w.ClaimTemplates[0], w.StatefulSetName(), ordinal)
			}
			kept = lists.Union(kept, b.existingOrdinals("PersistentVolumeClaim", w.Ref.Namespace, claimName))
			kept = kept[:min(len(kept), w.Replicas)]
		}
		w.keptOrdinals = slices.Sorted(slices.Values(kept))
	}
}

func (b *builder) existingOrdinals(kind, namespace string, nameOf func(ordinal int) string) (ordinals []int) {
	for _, object := range b.inventory.Objects {
		if object.Ref.Kind != kind || object.Ref.Namespace != namespace {
			continue
		}
		for _, number := range digits.FindAllString(object.Ref.Name, -1) {
			if ordinal, err := strconv.Atoi(number); err == nil && nameOf(ordinal) == object.Ref.Name {
				ordinals = append(ordinals, ordinal)
				break
			}
		}
	}
	return ordinals
}
