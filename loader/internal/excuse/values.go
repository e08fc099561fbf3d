package excuse

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

var (
	missingValues = finding.Gap{
		Cause:  "nothing here deploys them, and they do not render with their default values",
		Remedy: "give its values in an environment of the config, or leave it out with exclude",
	}
	blankValues = finding.Gap{
		Cause:  "nothing here deploys their charts, whose default values leave a field blank",
		Remedy: missingValues.Remedy,
	}
)

// templateSlip matches the failures that come up only while a template runs, and that no value mends.
var templateSlip = regexp.MustCompile(`no template "[^"]*" associated|template "[^"]*" not defined|` +
	`wrong number of args|can't give argument to non-function`)

// chartsMayAwaitValues is false if the user has given the values, and for a chart that is all there is to check.
func (j *Judge) chartsMayAwaitValues(parts []*sources.Part, repository Repository) bool {
	switch {
	case repository.GivesValues:
		return true
	case len(j.Overrides.Chart.Values) > 0:
		return false
	}
	isAnother := func(p *sources.Part) bool { return p.Path != parts[0].Path }
	return repository.HasEnvironments || slices.ContainsFunc(parts, isAnother)
}

// excuseMissingValues is for a chart that does not render with its defaults.
func (j *Judge) excuseMissingValues(p *sources.Part) {
	isSlip := func(f finding.Finding) bool { return templateSlip.MatchString(f.Message) }
	if !p.LacksValues || !hasOwnError(p) || slices.ContainsFunc(p.Problems, isSlip) {
		return
	}
	if hidden := j.faultsBehindSchema(p); len(hidden) > 0 {
		p.Problems = hidden
		p.LacksValues = false
		return
	}
	p.Downgrade(finding.Skipped{Path: j.Loader.Files.Show(p.Path), Gap: missingValues}, sources.AnyError)
}

// faultsBehindSchema finds the template that does not parse in a chart whose schema has stopped Helm before that.
func (j *Judge) faultsBehindSchema(p *sources.Part) (faults []finding.Finding) {
	chart, found := j.Loader.Finder.ItemAt(p.Path)
	if !found || slices.ContainsFunc(p.Problems, sources.IsOfTemplate) {
		return nil
	}
	with := j.Overrides
	with.Chart.SkipSchema = true
	for _, again := range j.Loader.Load(chart, with) {
		if !again.LacksValues {
			faults = append(faults, lists.Filter(again.Problems, sources.IsOfTemplate)...)
		}
	}
	return faults
}

// excuseBlanks is for a chart that renders with its defaults, but to objects that are refused because a value is
// unset. It reports whether there are any.
func (j *Judge) excuseBlanks(p *sources.Part, refused []*manifest.Object) (found bool) {
	for _, object := range refused {
		name := source.Field{"metadata", "name"}
		if isBlank(object, name) {
			// The name recurs in labels and selectors, so little is left to check.
			skipField(p, object, name, blankValues, "a value in its name is not set")
			p.Objects = lists.Without(p.Objects, object)
			p.Incomplete = true
			found = true
			continue
		}
		for _, field := range refusedFields(object) {
			if isBlank(object, field) {
				skipField(p, object, field, blankValues, "the value for "+field.String()+" is not set")
				object.LeaveOpen(field)
				found = true
			}
		}
	}
	return found
}

// isBlank reports whether a template has put an unset value in a field, or at one end of it.
func isBlank(object *manifest.Object, field source.Field) bool {
	node := source.Get(object.Node(), field...)
	if node == nil || node.Kind != yaml.ScalarNode || !looksBlank(node) {
		return false
	}
	at, through := object.Origin.Locate(field)
	isThroughValue := len(through) > 0
	return isThroughValue || strings.Contains(at.Excerpt, "{{")
}

func looksBlank(node *yaml.Node) bool {
	// A name that was cut to the length of a label may end in a dash too, and that is a fault.
	const shortestCut = 50
	text := node.Value
	if source.TypeOf(node) == source.Null || text == "" || strings.Contains(text, "<nil>") {
		return true
	}
	lacksStart := len(text) > 1 && text[0] == '-' && unicode.IsLetter(rune(text[1]))
	lacksEnd := strings.HasSuffix(text, "-") && len(text) < shortestCut
	return lacksStart || lacksEnd
}
