package page

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mapData is the JSON that the script draws.
type mapData struct {
	Units    []unit                `json:"units"`
	Events   []scenario.Definition `json:"events"`
	Headings []Heading             `json:"headings"`
	// Links has an entry for each finding, in the page's order.
	Links []link `json:"links"`
}

// link says where on the map a finding shows.
type link struct {
	// Unit is the one of Units that the message speaks of.
	Unit     string           `json:"unit"`
	Units    []string         `json:"units,omitempty"`
	Scenario string           `json:"scenario"`
	Target   string           `json:"target,omitempty"`
	Objects  []finding.Object `json:"objects"`
}

func newMapData(page Page) mapData {
	data := mapData{Units: []unit{}, Events: scenario.Definitions, Headings: page.Words.Headings, Links: []link{}}
	for _, c := range page.Clusters {
		if c.HasWorkloads() || len(page.Clusters) == 1 {
			data.Units = append(data.Units, newUnit(c, page.Words))
		}
	}
	for _, f := range page.Findings {
		data.Links = append(data.Links, newLink(f.Finding))
	}
	return data
}

func newLink(f finding.Finding) link {
	l := link{Unit: f.Unit, Units: finding.UnitsOf(f), Scenario: f.Scenario, Objects: []finding.Object{f.Object}}
	if len(f.Targets) > 0 {
		l.Target = f.Targets[0]
	}
	for _, related := range f.Related {
		if related.Object != (finding.Object{}) && !slices.Contains(l.Objects, related.Object) {
			l.Objects = append(l.Objects, related.Object)
		}
	}
	return l
}
