package page

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// overview lists the units of a page that has several.
type overview struct {
	// Scenario is the one that the rows' counts are of. It is empty if no unit is on the map.
	Scenario string
	// Rows have the worst first.
	Rows []unitRow
	// ExistingHarm lists the kinds of scenario that make pods of the inventory fail, each with a link to one.
	ExistingHarm []harmLink
}

type harmLink struct {
	Kind    scenario.Kind
	Address string
}

// unitRow is one line of the overview.
type unitRow struct {
	Name                    string
	Errors, Warnings, Notes int
	// Change counts what differs from the base.
	Change string
	// Running and Desired count the unit's own pods, and NotSimulated its workloads.
	Running, Desired, NotSimulated int
	Troubles                       string
	Fails                          bool
	// Harmful lists the kinds of scenario that make one of its workloads fail.
	Harmful []harmLink

	// harmed counts the workloads that the scenario which the map opens on makes worse.
	harmed int
	// changeWeight is 0 without a change, and highest for the most important.
	changeWeight int
}

// address is the fragment that sets parts of the view, which are given as names and values in turn.
func address(namesAndValues ...string) string {
	view := url.Values{}
	for pair := range slices.Chunk(namesAndValues, 2) {
		view.Set(pair[0], pair[1])
	}
	return "#" + view.Encode()
}

// unitRows holds the rows by their names.
type unitRows map[string]*unitRow

func (rows unitRows) of(name string) *unitRow {
	if rows[name] == nil {
		rows[name] = &unitRow{Name: name}
	}
	return rows[name]
}

// newOverview is nil unless there are several units.
func newOverview(units []unit, page Page) *overview {
	o := &overview{}
	rows := unitRows{}
	for _, u := range units {
		o.Scenario = cmp.Or(page.Scenario, u.Shown)
		rows.of(u.Name).describe(u, page.Words)
	}
	rows.countFindings(page.Findings)
	if page.Change != nil {
		rows.markChanges(page.Change.Summaries)
	}
	if len(rows) < 2 {
		return nil
	}
	for _, row := range slices.SortedFunc(maps.Values(rows), worstFirst) {
		o.Rows = append(o.Rows, *row)
	}
	o.ExistingHarm = harmfulKinds(units, func(s mappedScenario) bool { return s.failsExisting })
	return o
}

func (r *unitRow) describe(u unit, words Words) {
	var totals outcome.Totals
	for _, w := range u.shown.OwnWorkloads() {
		totals.Add(w)
		if health := w.Health(); health.NotSimulated {
			r.NotSimulated++
		} else {
			r.Running += health.Desired - health.Missing()
			r.Desired += health.Desired
		}
	}
	r.Fails = totals.Own.Failing > 0
	r.Troubles = words.Troubles(totals)
	r.Harmful = harmfulKinds([]unit{u}, func(s mappedScenario) bool { return s.failsOwn })
	for _, s := range u.Scenarios {
		if s.Name == u.Shown && s.failsOwn {
			r.harmed = len(s.Harmed)
		}
	}
}

func (rows unitRows) countFindings(findings []Finding) {
	for _, f := range findings {
		for _, name := range finding.UnitsOf(f.Finding) {
			switch row := rows.of(name); f.Severity {
			case finding.Error:
				row.Errors++
			case finding.Warning:
				row.Warnings++
			default:
				row.Notes++
			}
		}
	}
}

func (rows unitRows) markChanges(summaries []ChangeSummary) {
	for i, summary := range summaries {
		if summary.IsOfPools {
			continue
		}
		for _, name := range summary.Units {
			rows.of(name).Change = summary.Counts
			rows.of(name).changeWeight = len(summaries) - i
		}
	}
}

func worstFirst(a, b *unitRow) int {
	return cmp.Or(
		b.Errors-a.Errors,
		b.harmed-a.harmed,
		b.Warnings-a.Warnings,
		b.changeWeight-a.changeWeight,
		len(b.Harmful)-len(a.Harmful),
		b.Notes-a.Notes,
		cmp.Compare(a.Name, b.Name),
	)
}

// harmfulKinds links each kind to the first of its scenarios that does harm.
func harmfulKinds(units []unit, doesHarm func(mappedScenario) bool) (links []harmLink) {
	addresses := map[scenario.Kind]string{}
	for _, u := range units {
		for _, s := range u.Scenarios {
			if kind := scenario.KindOf(s.Name); doesHarm(s) && addresses[kind] == "" {
				addresses[kind] = address("unit", u.Name, "scenario", s.Name)
			}
		}
	}
	for _, definition := range scenario.Definitions {
		if to := addresses[definition.Kind]; to != "" {
			links = append(links, harmLink{Kind: definition.Kind, Address: to})
		}
	}
	return links
}
