package triage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Coverage says what a run has checked. An ignore is called unused only if it could have been used.
type Coverage struct {
	Units   []*manifest.Unit
	RuleIDs []string
	// Ran reports whether a rule had all that it needs in a unit.
	Ran func(unit *manifest.Unit, rule string) bool
	// AllEnvironments is set unless the user has selected some. WholeProject is set
	// if all that the config is for was loaded, without an error.
	AllEnvironments, WholeProject bool
}

// UnusedIgnores finds the ignores that have silenced nothing in Apply, or can silence nothing.
func (f *Filter) UnusedIgnores(coverage Coverage) (findings []finding.Finding) {
	written := writtenIgnores(coverage.Units)
	// An ignore in a shared file may be needed in a unit where its rule could not run.
	mayBeNeeded := maps.Clone(f.usedIgnores)
	for _, ignore := range written {
		if !coverage.Ran(ignore.unit, ignore.Rule) {
			mayBeNeeded[ignore.id()] = true
		}
	}
	for _, ignore := range written {
		found := unusedIgnore(ignore.Rule, ignore.Location)
		found.Unit = ignore.unit.Name()
		found.Object = ignore.object
		if message, remedy := whyVoid(ignore.Ignore, coverage.RuleIDs); message != "" {
			found.Severity = finding.Warning
			found.Message, found.Remedy = message, remedy
		} else if mayBeNeeded[ignore.id()] {
			continue
		}
		findings = append(findings, found)
	}
	for _, ignore := range f.config.Ignore {
		if !f.usedIgnores[idOf(ignore.Rule, ignore.Location)] && coverage.couldHaveUsed(ignore) {
			findings = append(findings, unusedIgnore(ignore.Rule, ignore.Location))
		}
	}
	return findings
}

// writtenIgnore is a comment or an annotation in a unit.
type writtenIgnore struct {
	manifest.Ignore
	unit   *manifest.Unit
	object finding.Object
}

func (w writtenIgnore) id() ignoreID { return idOf(w.Rule, w.Location) }

// writtenIgnores lists each once for each unit, although one comment may hold for many objects.
func writtenIgnores(units []*manifest.Unit) (written []writtenIgnore) {
	for _, unit := range units {
		seen := map[ignoreID]bool{}
		for _, object := range unit.Objects {
			for _, ignore := range object.Ignores {
				if next := (writtenIgnore{Ignore: ignore, unit: unit, object: object.Ref}); !seen[next.id()] {
					seen[next.id()] = true
					written = append(written, next)
				}
			}
		}
	}
	return written
}

// whyVoid words the mistake that keeps an ignore from having any effect, if there is one.
func whyVoid(ignore manifest.Ignore, ruleIDs []string) (message, remedy string) {
	if err := config.CheckRule(ignore.Rule, ruleIDs); err != nil {
		return "this ignore has no effect: " + err.Error(), "correct the rule's ID, or remove the ignore"
	}
	if ignore.Reason == "" {
		message = fmt.Sprintf("this ignore of %s has no effect, because it gives no reason", ignore.Rule)
		return message, "say after the rule's ID why the finding is accepted"
	}
	return "", ""
}

// couldHaveUsed keeps a run on part of a repository from calling an ignore unused that is meant for the rest.
func (c Coverage) couldHaveUsed(ignore config.Ignore) bool {
	ran := func(unit *manifest.Unit) bool { return c.Ran(unit, ignore.Rule) }
	matched := lists.Filter(c.Units, func(unit *manifest.Unit) bool {
		return slices.ContainsFunc(unit.Objects, func(o *manifest.Object) bool {
			return ignore.MatchesObject(o.Ref) && ignore.MatchesPlace(unit.Name(), o.Origin.File())
		})
	})
	if !lists.All(matched, ran) {
		return false
	}
	foundItsObject := len(matched) > 0 && ignore.Object != "" && c.AllEnvironments
	return foundItsObject || c.WholeProject && slices.ContainsFunc(c.Units, ran)
}

func unusedIgnore(rule string, at source.Location) finding.Finding {
	return finding.Finding{
		Rule:     finding.UnusedIgnore,
		Severity: finding.Note,
		Location: at,
		Message:  fmt.Sprintf("this ignore of %s silences nothing", rule),
		Remedy:   "remove the ignore",
	}
}
