package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// A summary lists this many units, and this many workloads of each.
const changedUnitsShown, changesShown = 8, 10

// changeVerdict opens the report on a change.
func changeVerdict(result Lint) string {
	words := "Against " + result.Base + ": nothing new or worse"
	if len(result.Findings) > 0 {
		words = "Against " + result.Base + ": " + verdict(result.Findings) + " new or worse"
	}
	return words + when(
		result.Summary.Fixed > 0,
		fmt.Sprintf("; %d fixed", result.Summary.Fixed),
	) + "." + when(
		len(result.Changes) == 0,
		" No workload that was checked changes.",
	)
}

// unitSummary is a change in words, for all the units to which it does the same.
type unitSummary struct {
	units  []string
	counts string
	// rows have what happens, to which workload, and how it is sized.
	rows  [][3]string
	notes []string
}

func summarise(changes []UnitChange) (summaries []unitSummary, more int) {
	places := map[string]int{}
	for _, change := range changes {
		s := summariseUnit(change)
		key := fmt.Sprint(s)
		if _, known := places[key]; !known {
			places[key] = len(summaries)
			summaries = append(summaries, s)
		}
		summaries[places[key]].units = append(summaries[places[key]].units, change.Unit)
	}
	for len(summaries) > changedUnitsShown {
		more = more + len(summaries[len(summaries)-1].units)
		summaries = summaries[:len(summaries)-1]
	}
	return summaries, more
}

// changeKinds are in the order in which they are listed.
var changeKinds = []string{outcome.Added, outcome.Deleted, "resized", "restarted", "edited"}

func summariseUnit(change UnitChange) (s unitSummary) {
	counts := map[string]int{}
	var cpu, memory int64
	for _, w := range change.Workloads {
		before := *cmp.Or(w.Before, &outcome.Size{})
		after := *cmp.Or(w.After, &outcome.Size{})
		cpu += int64(after.Replicas)*after.MilliCPU - int64(before.Replicas)*before.MilliCPU
		memory += int64(after.Replicas)*after.MemoryBytes - int64(before.Replicas)*before.MemoryBytes
		row := [3]string{"edited", w.String() + when(w.Part != "", " ("+w.Part+")")}
		switch {
		case w.Change != outcome.Modified:
			size := *cmp.Or(w.Before, w.After)
			row[0], row[2] = w.Change, sizeChange(size, size)
		case before != after:
			row[0], row[2] = "resized", sizeChange(before, after)+when(w.Restarts, "; restarts")
			counts["restarted"] += one(w.Restarts)
		case w.Restarts:
			row[0], row[2] = "restarted", text.Count(after.Replicas, "pod")
		}
		counts[row[0]]++
		s.rows = append(s.rows, row)
	}
	slices.SortStableFunc(
		s.rows,
		func(a, b [3]string) int { return slices.Index(changeKinds, a[0]) - slices.Index(changeKinds, b[0]) },
	)
	if more := len(s.rows) - changesShown; more > 1 {
		s.rows, s.notes = s.rows[:changesShown], []string{andMore(more)}
	}
	s.counts = nonZero(
		each(
			changeKinds,
			func(kind string) tally { return tally{counts[kind], fmt.Sprintf("%d %s", counts[kind], kind)} },
		)...)
	if cpu != 0 || memory != 0 {
		s.notes = append(
			s.notes,
			"requests: CPU "+growth(
				cpu,
				change.MilliCPU,
				cpuAmount,
			)+"; memory "+growth(
				memory,
				change.MemoryBytes,
				memoryAmount,
			),
		)
	}
	if len(change.Preempted) > 0 {
		s.notes = append(s.notes, "preempts: "+text.Some(each(change.Preempted, Object.String), namesShown))
	}
	return s
}

// sizeChange gives "2 → 3 pods of 500m CPU and 1Gi".
func sizeChange(before, after outcome.Size) string {
	step := func(from, to string) string { return when(from != to, from+" → ") + to }
	words := when(
		before.Replicas != after.Replicas,
		fmt.Sprintf("%d → ", before.Replicas),
	) + text.Count(
		after.Replicas,
		"pod",
	)
	var requests []string
	if before.MilliCPU+after.MilliCPU > 0 {
		requests = append(requests, step(cpuAmount(before.MilliCPU), cpuAmount(after.MilliCPU))+" CPU")
	}
	if before.MemoryBytes+after.MemoryBytes > 0 {
		requests = append(requests, step(memoryAmount(before.MemoryBytes), memoryAmount(after.MemoryBytes)))
	}
	return words + when(requests != nil, " of "+strings.Join(requests, " and "))
}

// growth gives "+500m, to 9 of 12 (75%)".
func growth(by int64, total Usage, show func(int64) string) string {
	words := cmp.Or(when(by > 0, "+"+show(by)), when(by < 0, "-"+show(-by)), "unchanged")
	if total.Allocatable > 0 {
		words += fmt.Sprintf(
			", %s %s of %s (%.0f%%)",
			cmp.Or(when(by == 0, "at"), "to"),
			show(total.Requested),
			show(total.Allocatable),
			100*float64(total.Requested)/float64(total.Allocatable),
		)
	}
	return words
}

func cpuAmount(milli int64) string {
	if 0 < milli && milli < 1000 {
		return fmt.Sprintf("%dm", milli)
	}
	return fmt.Sprint(float64(milli) / 1000)
}

func memoryAmount(bytes int64) string {
	if bytes < 10<<30 && bytes%(1<<29) != 0 || bytes < 1<<30 {
		return amount(float64(bytes)/(1<<20)) + when(bytes > 0, "Mi")
	}
	return amount(float64(bytes)/(1<<30)) + "Gi"
}

func moreUnits(n int) string {
	return fmt.Sprintf("The workloads of %s change too; --format json lists them all.", text.Count(n, "more unit"))
}

func (p *printer) changes(changes []UnitChange) {
	summaries, more := summarise(changes)
	for _, s := range summaries {
		p.line(bold.of(text.Some(s.units, namesShown)), bare(": "+s.counts))
		p.table(
			"  ",
			each(s.rows, func(row [3]string) []span { return []span{faint.of(row[0]), bare(row[1]), bare(row[2])} }),
		)
		for _, note := range s.notes {
			p.line(bare("  " + note))
		}
		p.gap()
	}
	if more > 0 {
		p.line(bare(moreUnits(more)))
		p.gap()
	}
}

func (m *markdown) changes(changes []UnitChange) {
	summaries, more := summarise(changes)
	for _, s := range summaries {
		m.paragraph("**" + markdownText(text.Some(s.units, namesShown)) + "**: " + s.counts)
		rows := each(
			s.rows,
			func(row [3]string) string { return "| " + strings.Join(each(row[:], markdownText), " | ") + " |" },
		)
		m.paragraph("| Change | Workload | Size |\n|---|---|---|\n" + strings.Join(rows, "\n"))
		m.list("", each(s.notes, markdownText))
	}
	if more > 0 {
		m.paragraph(moreUnits(more))
	}
}
