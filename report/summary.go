package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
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

// verdict gives "1 error, 2 warnings".
func verdict(findings []Finding) string {
	if len(findings) == 0 {
		return "No findings"
	}
	counts := countSeverities(findings)
	return joinPresent(", ",
		countedAs(counts.Errors, "error", ""),
		countedAs(counts.Warnings, "warning", ""),
		countedAs(counts.Notes, "note", ""),
	)
}

// notShown counts the findings that were left out, in parentheses after a space.
func notShown(s Summary) string {
	counts := joinPresent(", ",
		counted(s.Hidden, "below --min-severity"),
		counted(s.Ignored, "ignored"),
		counted(s.Baselined, "in the baseline"),
		counted(s.Unchanged, "that the base has too"),
	)
	return when(counts != "", " (not shown: "+counts+")")
}

// checked is the sentence that says how much was looked at.
func checked(s Summary) string {
	if s.ReachesNothing {
		return "No changed file can affect a manifest, so nothing was checked again."
	}
	words := "Checked " + text.Count(s.Workloads, "workload")
	words += " among " + text.Count(s.Objects, "object")
	words += " in " + text.Count(s.Units, "unit")
	if s.Scenarios > 0 {
		words += ", through " + text.Count(s.Scenarios, "scenario")
	}
	if s.Unreached > 0 {
		words += "; " + text.Count(s.Unreached, "unit") + " that the change does not reach " +
			text.Plural(s.Unreached, "was", "were") + " not checked again"
	}
	if s.Unchecked > 0 {
		rest := text.Plural(s.Unchecked, "that makes pods was not checked", "that make pods were not checked")
		words += "; " + text.Count(s.Unchecked, "source") + " " + rest
	}
	return words + "."
}

// headline warns, before anything else, of a run that could not do its job.
func headline(result Lint) string {
	s := result.Summary
	return when(s.Workloads == 0 && s.Unreached == 0 && !s.ReachesNothing, "No workload was checked.")
}

// unreported gives what was skipped and has no finding of its own.
func unreported(result Lint) []finding.Skipped {
	type statement struct{ path, words string }
	reported := map[statement]bool{}
	for _, f := range result.Findings {
		reported[statement{f.Location.Path, f.Message}] = true
		for _, related := range f.Related {
			reported[statement{related.Location.Path, related.Message}] = true
		}
	}
	isUnreported := func(s finding.Skipped) bool { return !reported[statement{s.Location.Path, s.Reason}] }
	return lists.Filter(result.Skipped, isUnreported)
}

// skippedLines has a line for each reason, with the places that it applies to.
// Those that concern the whole run come first, and one for all that the base has too comes last.
func skippedLines(skipped []finding.Skipped) []string {
	var general, particular []string
	news, asBefore := foldSkippedInBase(skipped)
	for _, group := range groupBy(news, func(s finding.Skipped) string { return s.Reason }) {
		reason := group[0].Reason
		places := lists.Without(lists.Union(each(group, skippedPlace)), "")
		if len(places) == 0 {
			general = append(general, reason)
		} else {
			particular = append(particular, text.Some(places, 2)+": "+reason)
		}
	}
	return slices.Concat(general, particular, asBefore)
}

// foldSkippedInBase gives what is news, and a line for the rest if there is any. A single one is as short as that line.
func foldSkippedInBase(skipped []finding.Skipped) (news []finding.Skipped, line []string) {
	news = lists.Filter(skipped, func(s finding.Skipped) bool { return !s.InBase })
	old := len(skipped) - len(news)
	if old <= 1 {
		return skipped, nil
	}
	const words = "%d things that were not checked in the base either; --format json lists them all"
	return news, []string{fmt.Sprintf(words, old)}
}

// skippedPlace is the object, unless the reason names that already, and else the file.
func skippedPlace(s finding.Skipped) string {
	if hasName(s.Object) && !strings.Contains(s.Reason, s.Object.String()) {
		return s.Object.String()
	}
	return s.Path
}

// linesShown keeps the end of a report on a large repository within a screen.
const linesShown = 15

// firstLines cuts a long list short, and says where the rest is.
func firstLines(lines []string) []string {
	first, more := firstOf(lines, linesShown)
	if more <= 1 {
		return lines
	}
	return append(slices.Clone(first), andMore(more))
}

// notChecked gives a short list of what was skipped.
func notChecked(skipped []finding.Skipped) []string { return firstLines(skippedLines(skipped)) }
