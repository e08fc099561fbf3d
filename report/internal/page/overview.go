package page

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// unitRow is one line of the overview.
type unitRow struct {
	Name                    string
	Errors, Warnings, Notes int
	// Mapped is false for a unit without an inventory, which has only findings.
	Mapped bool
	// These are of the scenario that the map opens on. Running and Desired count
	// pods, and NotSimulated workloads. Fails is set if any workload does.
	Running, Desired, NotSimulated int
	Fails                          bool
	// Harmful lists the kinds of scenario that make a workload fail.
	Harmful []scenario.Kind
	// harmed counts the workloads that the scenario which the map opens on makes worse.
	harmed int
}

// Address is the fragment that sets one part of the view to this unit.
func (r unitRow) Address(part string) string { return "#" + url.Values{part: {r.Name}}.Encode() }

// overview lists the units, the worst first. It is empty unless there are several.
func overview(units []unit, findings []Finding) []unitRow {
	rows := map[string]unitRow{}
	for _, u := range units {
		rows[u.Name] = mappedRow(u)
	}
	for _, f := range findings {
		for _, name := range finding.UnitsOf(f.Finding) {
			row := rows[name]
			row.Name = name
			switch f.Severity {
			case finding.Error:
				row.Errors++
			case finding.Warning:
				row.Warnings++
			default:
				row.Notes++
			}
			rows[name] = row
		}
	}
	if len(rows) < 2 {
		return nil
	}
	return slices.SortedFunc(maps.Values(rows), worstFirst)
}

func worstFirst(a, b unitRow) int {
	return cmp.Or(
		b.Errors-a.Errors,
		b.harmed-a.harmed,
		b.Warnings-a.Warnings,
		len(b.Harmful)-len(a.Harmful),
		b.Notes-a.Notes,
		cmp.Compare(a.Name, b.Name),
	)
}

func mappedRow(u unit) unitRow {
	row := unitRow{Name: u.Name, Mapped: true, Harmful: harmfulKinds(u)}
	for _, w := range u.shownWorkloads {
		health := w.Health()
		row.Fails = row.Fails || health.Fails()
		if health.NotSimulated {
			row.NotSimulated++
		} else if !w.Existing {
			row.Running += health.Desired - health.Missing()
			row.Desired += health.Desired
		}
	}
	for _, s := range u.Scenarios {
		if s.Name == u.Shown {
			row.harmed = len(s.Harmed)
		}
	}
	return row
}

func harmfulKinds(u unit) (kinds []scenario.Kind) {
	isHarmful := map[scenario.Kind]bool{}
	for _, s := range u.Scenarios {
		if s.Tone == finding.Error {
			isHarmful[scenario.KindOf(s.Name)] = true
		}
	}
	for _, definition := range scenario.Definitions {
		if isHarmful[definition.Kind] {
			kinds = append(kinds, definition.Kind)
		}
	}
	return kinds
}
