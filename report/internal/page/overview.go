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
	// Running and Desired count pods in the scenario that the map opens on, and Unplaced the workloads left out.
	Running, Desired, Unplaced int
	// Harmful lists the kinds of scenario that do lasting harm.
	Harmful []scenario.Kind
	// hurt counts the workloads that suffer in the scenario that the map opens on.
	hurt int
}

// Address is the fragment that sets one part of the view to this unit.
func (r unitRow) Address(part string) string { return "#" + url.Values{part: {r.Name}}.Encode() }

// overview lists the units, the worst first. It is empty unless there are several.
func overview(units []unit, findings []Finding) []unitRow {
	rows := map[string]unitRow{}
	for _, u := range units {
		rows[u.Unit] = mappedRow(u)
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
	return slices.SortedFunc(maps.Values(rows), func(a, b unitRow) int {
		return cmp.Or(
			b.Errors-a.Errors,
			b.hurt-a.hurt,
			b.Warnings-a.Warnings,
			len(b.Harmful)-len(a.Harmful),
			b.Notes-a.Notes,
			cmp.Compare(a.Name, b.Name),
		)
	})
}

func mappedRow(u unit) unitRow {
	row := unitRow{Name: u.Unit, Mapped: true, hurt: len(u.Hurt[u.Shown])}
	for _, w := range u.shown {
		if w.NotSimulated != "" {
			row.Unplaced++
		} else if !w.Resident {
			row.Running = row.Running + min(w.Running, w.Desired)
			row.Desired = row.Desired + w.Desired
		}
	}
	harmful := map[scenario.Kind]bool{}
	for name, hurts := range u.Hurt {
		if slices.ContainsFunc(hurts, func(h hurt) bool { return h.Tone == finding.Error }) {
			harmful[scenario.KindOf(name)] = true
		}
	}
	for _, definition := range scenario.Definitions {
		if harmful[definition.Kind] {
			row.Harmful = append(row.Harmful, definition.Kind)
		}
	}
	return row
}
