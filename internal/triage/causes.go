package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// cause is equal for the findings that are shown as one.
type cause struct {
	rule, text string
	severity   finding.Severity
	at         source.Location
}

func causeOf(f finding.Finding) cause {
	if f.SharedCause == "" {
		return cause{rule: f.Rule, text: faultOfLine(f), severity: f.Severity, at: f.Location}
	}
	key := cause{rule: f.Rule, text: f.SharedCause, severity: f.Severity}
	// What is wrong with several objects has one cause only if it has one line.
	if f.Rule != finding.LoadError && f.Rule != finding.NotChecked {
		key.at = f.Location
	}
	return key
}

// faultOfLine is equal for the findings of one line that differ only in the object or the chart that they
// name. It is "" for a finding that must stand alone: each harm to pods has its own numbers, and each fix its diff.
func faultOfLine(f finding.Finding) string {
	if f.Location.Line == 0 || f.Location.Rendered != "" || f.Size > 0 || f.Fix != nil {
		return ""
	}
	if f.Rule == finding.LoadError {
		_, fault, _ := strings.Cut(f.Message, " does not render: ")
		return fault
	}
	if f.Object.Name == "" {
		return ""
	}
	fault := strings.NewReplacer(f.Object.String(), "", f.Object.Name, "").Replace(f.Message)
	return strings.Join([]string{fault, f.Scenario, f.Assumption, f.Change}, "\n")
}

// joinByCause makes one finding of those that share a cause. It stands where the first of them did.
func joinByCause(findings []finding.Finding) (joined []finding.Finding) {
	members := map[cause][]finding.Finding{}
	for _, f := range findings {
		members[causeOf(f)] = append(members[causeOf(f)], f)
	}
	done := map[cause]bool{}
	for _, f := range findings {
		switch key := causeOf(f); {
		case key.text == "" || len(members[key]) == 1:
			joined = append(joined, f)
		case !done[key]:
			done[key] = true
			joined = append(joined, join(members[key]))
		}
	}
	return joined
}

// join lists the members as the related places of one finding.
func join(members []finding.Finding) finding.Finding {
	all := members[0]
	all.Members = len(members)
	if all.SharedCause == "" {
		all.Message += fmt.Sprintf(" (and %d more from this line)", len(members)-1)
		all.Related = slices.Clone(all.Related)
	} else {
		all.Message = fmt.Sprintf("%d %s", len(members), all.SharedCause)
		all.Label = ""
		all.Related = nil
		if all.Assumption != "" {
			finding.Assume(&all, all.Assumption)
		}
	}

	var units []string
	for _, f := range members {
		all.Related = append(all.Related, finding.Related{Message: f.Message, Location: f.Location, Object: f.Object})
		units = append(units, finding.UnitsOf(f)...)
	}
	if distinct := lists.Union(units); len(distinct) > 1 {
		all.Units = distinct
	}
	return all
}
