package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

func summarizeUnit(change outcome.UnitChange) changeSummary {
	if len(change.Workloads) == 0 {
		return summarizePools(change.Pools)
	}
	s := changeSummary{
		rows:    each(change.Workloads, changeRowOf),
		counts:  countChanges(change.Workloads),
		subject: "Workload",
	}
	rank := func(row changeRow) int { return slices.Index(changeKinds, row.kind) }
	slices.SortStableFunc(s.rows, func(a, b changeRow) int { return rank(a) - rank(b) })
	if cpu, memory := addedRequests(change.Workloads); cpu != 0 || memory != 0 {
		cpuWords := growth(cpu, change.MilliCPU, cpuAmount)
		memoryWords := growth(memory, change.MemoryBytes, memoryAmount)
		s.notes = append(s.notes, "requests: CPU "+cpuWords+"; memory "+memoryWords)
	}
	if len(change.Preempted) > 0 {
		s.notes = append(s.notes, "preempts: "+text.Some(each(change.Preempted, finding.Object.String), namesShown))
	}
	return s
}

// sizeOf is zero on the side of a change on which the workload does not exist.
func sizeOf(size *outcome.Size) outcome.Size {
	if size == nil {
		return outcome.Size{}
	}
	return *size
}

func changeKind(w outcome.Change) string {
	switch {
	case w.Change != outcome.Modified:
		return w.Change
	case sizeOf(w.Before) != sizeOf(w.After):
		return resized
	case w.Restarts:
		return restarted
	}
	return edited
}

func changeRowOf(w outcome.Change) changeRow {
	row := changeRow{kind: changeKind(w), workload: w.String() + inParentheses(w.Part)}
	before := sizeOf(w.Before)
	after := sizeOf(w.After)
	switch row.kind {
	case outcome.Added:
		row.size = sizeChange(after, after)
	case outcome.Deleted:
		row.size = sizeChange(before, before)
	case resized:
		row.size = sizeChange(before, after) + when(w.Restarts, "; restarts")
	case restarted:
		row.size = text.Count(after.Replicas, "pod")
	}
	return row
}

// countChanges gives "1 added, 2 restarted". A workload may count as both resized and restarted.
func countChanges(workloads []outcome.Change) string {
	counts := map[string]int{}
	for _, w := range workloads {
		kind := changeKind(w)
		counts[kind]++
		if kind == resized && w.Restarts {
			counts[restarted]++
		}
	}
	words := each(changeKinds, func(kind string) string { return counted(counts[kind], kind) })
	return joinPresent(", ", words...)
}

func addedRequests(workloads []outcome.Change) (milliCPU, memoryBytes int64) {
	for _, w := range workloads {
		before := sizeOf(w.Before)
		after := sizeOf(w.After)
		milliCPU += int64(after.Replicas)*after.MilliCPU - int64(before.Replicas)*before.MilliCPU
		memoryBytes += int64(after.Replicas)*after.MemoryBytes - int64(before.Replicas)*before.MemoryBytes
	}
	return milliCPU, memoryBytes
}

// sizeChange gives "2 → 3 pods of 500m CPU and 1Gi".
func sizeChange(before, after outcome.Size) string {
	words := text.Count(after.Replicas, "pod")
	if before.Replicas != after.Replicas {
		words = fmt.Sprintf("%d → %s", before.Replicas, words)
	}
	var requests []string
	if before.MilliCPU+after.MilliCPU > 0 {
		requests = append(requests, fromTo(cpuAmount(before.MilliCPU), cpuAmount(after.MilliCPU))+" CPU")
	}
	if before.MemoryBytes+after.MemoryBytes > 0 {
		requests = append(requests, fromTo(memoryAmount(before.MemoryBytes), memoryAmount(after.MemoryBytes)))
	}
	return joinPresent(" of ", words, strings.Join(requests, " and "))
}

func fromTo(from, to string) string { return when(from != to, from+" → ") + to }

// growth gives "+500m, to 9 of 12 (75%)". Without an inventory it has no total.
func growth(by int64, total outcome.Usage, show func(int64) string) string {
	words := "unchanged"
	preposition := "to"
	switch {
	case by > 0:
		words = "+" + show(by)
	case by < 0:
		words = "-" + show(-by)
	default:
		preposition = "at"
	}
	if total.Allocatable <= 0 {
		return words
	}
	percent := 100 * float64(total.Requested) / float64(total.Allocatable)
	share := fmt.Sprintf("%s of %s (%.0f%%)", show(total.Requested), show(total.Allocatable), percent)
	return words + ", " + preposition + " " + share
}
