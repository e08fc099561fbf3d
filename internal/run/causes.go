package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// byCause makes one finding of those that share a cause. It stands where the first
// of them did, and lists them all.
func byCause(findings []finding.Finding) []finding.Finding {
	type cause struct {
		rule, text string
		severity   finding.Severity
		at         source.Location
	}
	causeOf := func(f finding.Finding) cause {
		key := cause{rule: f.Rule, text: f.SharedCause, severity: f.Severity}
		// What is wrong with an object has one cause only if it has one line.
		if f.Rule != finding.LoadError && f.Rule != finding.NotChecked {
			key.at = f.Location
		}
		return key
	}
	members := map[cause][]finding.Finding{}
	for _, f := range findings {
		members[causeOf(f)] = append(members[causeOf(f)], f)
	}
	var joined []finding.Finding
	for _, f := range findings {
		switch key := causeOf(f); {
		case key.text == "" || len(members[key]) == 1:
			joined = append(joined, f)
		case members[key] != nil:
			joined = append(joined, join(members[key]))
			members[key] = nil
		}
	}
	return joined
}

func join(members []finding.Finding) finding.Finding {
	all := members[0]
	all.Message = fmt.Sprintf("%d %s", len(members), all.SharedCause)
	all.Label = ""
	all.Related = nil
	if all.Assumption != "" {
		finding.Assume(&all, all.Assumption)
	}
	var units []string
	for _, f := range members {
		all.Related = append(all.Related, finding.Related{Message: f.Message, Location: f.Location, Object: f.Object})
		units = append(units, finding.UnitsOf(f)...)
	}
	units = union(units, nil)
	if len(units) > 1 {
		all.Units = units
	}
	all.Members = len(members)
	return all
}

// gapsFirst is for a run that checked no workload, where the reasons are the news.
func gapsFirst(findings []finding.Finding) []finding.Finding {
	isGap := func(f finding.Finding) bool { return f.Rule == finding.NotChecked }
	others := slices.DeleteFunc(slices.Clone(findings), isGap)
	return append(slices.DeleteFunc(findings, func(f finding.Finding) bool { return !isGap(f) }), others...)
}
