package tanka

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// FindLiteral finds the line that spells out the value of a field. Jsonnet does not record where a value comes
// from, so that must be the only line in some files with the field's name and value, or with the value as a text.
func FindLiteral(files disk.FS, paths []string, field source.Field, value *yaml.Node) (_ plan.Place, found bool) {
	if value == nil || value.Kind != yaml.ScalarNode || value.Value == "" {
		return plan.Place{}, false
	}
	literal := regexp.QuoteMeta(value.Value)
	patterns := []string{
		`(?i:` + regexp.QuoteMeta(field.Last()) + `)['"]?\s*(\+?:+|=|\()\s*['"]?` + literal + `['"]?\s*([,;)}\]]|$)`,
	}
	const shortestTelling = 3
	if source.TypeOf(value) == source.String && len(value.Value) >= shortestTelling {
		patterns = append(patterns, `['"]`+literal+`['"]`)
	}
	for _, pattern := range patterns {
		if places := linesThatMatch(files, paths, pattern); len(places) > 0 {
			return places[0], len(places) == 1
		}
	}
	return plan.Place{}, false
}

func linesThatMatch(files disk.FS, paths []string, pattern string) (places []plan.Place) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	for _, path := range paths {
		if IsVendored(files.Show(path)) {
			continue
		}
		data, _ := files.Read(path) // An import is sought in several folders.
		for i, line := range strings.Split(source.Text(data), "\n") {
			if compiled.MatchString(line) {
				places = append(places, plan.Place{Path: path, Line: i + 1})
			}
		}
	}
	return places
}
