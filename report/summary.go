package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

type severityCounts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
}

func countSeverities(findings []Finding) severityCounts {
	var counts severityCounts
	for _, f := range findings {
		switch f.Severity {
		case Error:
			counts.Errors++
		case Warning:
			counts.Warnings++
		default:
			counts.Notes++
		}
	}
	return counts
}

// tally is a number with the words that say what it counts.
type tally struct {
	n    int
	text string
}

// nonZero joins the tallies that count something.
func nonZero(tallies ...tally) string {
	var parts []string
	for _, t := range tallies {
		if t.n > 0 {
			parts = append(parts, t.text)
		}
	}
	return strings.Join(parts, ", ")
}

// verdict gives "1 error, 2 warnings".
func verdict(findings []Finding) string {
	if len(findings) == 0 {
		return "No findings"
	}
	counts := countSeverities(findings)
	return nonZero(
		tally{counts.Errors, text.Count(counts.Errors, "error")},
		tally{counts.Warnings, text.Count(counts.Warnings, "warning")},
		tally{counts.Notes, text.Count(counts.Notes, "note")},
	)
}

// notShown counts the findings that were left out, in brackets after a space.
func notShown(s Summary) string {
	text := nonZero(
		tally{s.Hidden, fmt.Sprintf("%d below --min-severity", s.Hidden)},
		tally{s.Ignored, fmt.Sprintf("%d ignored", s.Ignored)},
		tally{s.Baselined, fmt.Sprintf("%d in the baseline", s.Baselined)},
		tally{s.Unchanged, fmt.Sprintf("%d that the base has too", s.Unchanged)},
	)
	if text == "" {
		return ""
	}
	return " (not shown: " + text + ")"
}

// checked is the sentence that says how much was looked at.
func checked(s Summary) string {
	words := fmt.Sprintf(
		"Checked %s among %s in %s",
		text.Count(s.Workloads, "workload"),
		text.Count(s.Objects, "object"),
		text.Count(s.Units, "unit"),
	)
	if s.Scenarios > 0 {
		words += ", through " + text.Count(s.Scenarios, "scenario")
	}
	if s.Unchecked > 0 {
		words += fmt.Sprintf(
			"; %s that %s pods %s not checked",
			text.Count(s.Unchecked, "source"),
			text.Plural(s.Unchecked, "makes", "make"),
			text.Plural(s.Unchecked, "was", "were"),
		)
	}
	return words + "."
}

// headline warns, before anything else, of a run that could not do its job.
func headline(result Lint) string {
	return when(result.Summary.Workloads == 0, "No workload was checked.")
}

// unreported gives what was skipped and has no finding of its own.
func unreported(result Lint) []Skipped {
	reported := map[[2]string]bool{}
	for _, f := range result.Findings {
		reported[[2]string{f.Location.Path, f.Message}] = true
		for _, related := range f.Related {
			reported[[2]string{related.Location.Path, related.Message}] = true
		}
	}
	return slices.DeleteFunc(
		slices.Clone(result.Skipped),
		func(s Skipped) bool { return reported[[2]string{s.Location.Path, s.Reason}] },
	)
}

// gap is one reason for not checking, and everything that it applies to.
type gap struct {
	reason string
	places []string
}

func (g gap) String() string { return when(len(g.places) > 0, text.Some(g.places, 2)+": ") + g.reason }

// gaps groups equal reasons. Those that concern the whole run come first.
func gaps(skipped []Skipped) []gap {
	var reasons []string
	places := map[string][]string{}
	seen := map[[2]string]bool{}
	for _, s := range skipped {
		if _, known := places[s.Reason]; !known {
			reasons = append(reasons, s.Reason)
			places[s.Reason] = nil
		}
		place := skippedPlace(s)
		if key := [2]string{s.Reason, place}; place != "" && !seen[key] {
			seen[key] = true
			places[s.Reason] = append(places[s.Reason], place)
		}
	}
	var general, particular []gap
	for _, reason := range reasons {
		if g := (gap{reason, places[reason]}); g.places == nil {
			general = append(general, g)
		} else {
			particular = append(particular, g)
		}
	}
	return append(general, particular...)
}

func skippedPlace(s Skipped) string {
	if s.Object == (Object{}) || strings.Contains(s.Reason, s.Object.String()) {
		return s.Path
	}
	return s.Object.String()
}

// linesShown keeps the end of a report on a large repository within a screen.
const linesShown = 15

// firstLines cuts a long list short, and says where the rest is.
func firstLines(lines []string) []string {
	if len(lines) <= linesShown+1 {
		return lines
	}
	return append(lines[:linesShown:linesShown], andMore(len(lines)-linesShown))
}

// notChecked gives a short list of what was skipped, a line for each reason.
func notChecked(skipped []Skipped) []string { return firstLines(each(gaps(skipped), gap.String)) }
