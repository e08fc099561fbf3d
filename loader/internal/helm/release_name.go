package helm

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
)

// nameTest matches a comparison of the release's name with a text, in either order. The text is its second or fourth group.
var nameTest = regexp.MustCompile(`(\b(?:eq|ne)\s+\$?\.Release\.Name\s+")([\w.-]+)"|` +
	`(\b(?:eq|ne|contains|hasPrefix|hasSuffix)\s+")([\w.-]+)"(\s+\$?\.Release\.Name\b)`)

// testedNames lists the texts with which templates compare a release name that nobody has stated.
func (r *Release) testedNames() []string {
	if r.request.ReleaseName != "" || len(r.templates) == 0 {
		return nil
	}
	names := map[string]bool{}
	for _, file := range r.templates {
		if !mentions(file, ".Release.Name") {
			continue
		}
		for _, groups := range nameTest.FindAllSubmatch(file.Data, -1) {
			names[string(groups[2])+string(groups[4])] = true
		}
	}
	// Many charts shorten their objects' names if the release has the chart's own, which changes nothing else.
	delete(names, r.chart.Name())
	delete(names, "RELEASE-NAME")
	delete(names, manifest.MadeUpRelease)
	return slices.Sorted(maps.Keys(names))
}

// renderAsIfNamed renders the chart so that its comparisons with a name come out as in a release of that name.
// The objects keep the made-up name, and so differ only in what the comparisons decide.
func (r *Release) renderAsIfNamed(name string) (map[string]string, error) {
	replaced := overrides{}
	for _, file := range r.templates {
		replaced[file] = nameTest.ReplaceAllFunc(file.Data, func(test []byte) []byte {
			return bytes.Replace(test, []byte(`"`+name+`"`), []byte(`"`+manifest.MadeUpRelease+`"`), 1)
		})
	}
	return r.run(cloneMap(r.values()), replaced)
}
