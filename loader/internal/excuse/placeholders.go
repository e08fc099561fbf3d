package excuse

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

var unfilled = finding.Gap{
	Cause:  "nothing here deploys them as they stand, and they have placeholders",
	Remedy: "fill in the placeholders, and pipe the result into schedlint -",
}

// capitals is a word such as PROJECT_ID. It is a placeholder only if a script replaces it.
const capitals = `[A-Z][A-Z0-9_]{2,}`

// evident matches the placeholders that nobody writes for any other purpose.
const evident = `<[A-Za-z][\w .-]*>|__[A-Z]\w*__|%[A-Z]\w+%|@[A-Z]\w+@|#\{[\w.]+\}|\(\([\w.-]+\)\)|` +
	`\b(CHANGE|REPLACE)[_-]?ME\b|\b(YOUR|REPLACE_WITH)[_-][A-Z][\w-]*|\bPLACEHOLDER\b`

var (
	wordInCapitals     = regexp.MustCompile(capitals)
	evidentPlaceholder = regexp.MustCompile(evident)
	// unsetOutput is what a Go template prints for a missing value. It only looks like a placeholder.
	unsetOutput = []string{"<nil>", "<no value>"}

	// unfilledLine matches the lines that keep a file from loading until another tool has been through it.
	unfilledLine = regexp.MustCompile(strings.Join([]string{
		// A statement of Terraform, Jinja or ERB.
		`^\s*(%\{~?|\{%-?|<%-?)\s*(if|for|else|end|set|include)`,
		// A placeholder for whole lines.
		`^\s*(\$\{\w+\}|\$` + capitals + `|` + evident + `)\s*$`,
		// One that starts with a character that YAML reserves.
		`(:|^\s*-) +[@%][A-Z]\w+[@%]`,
	}, "|"))
	unfilledChartField = regexp.MustCompile(`^(name|version): .*(\$\{?\w|\{\{|` + evident + `)`)
)

// excuseUnfilledLines is for a file that does not load because of a placeholder.
func (j *Judge) excuseUnfilledLines(p *sources.Part) {
	files := j.Loader.Files
	p.Downgrade(finding.Skipped{Path: files.Show(p.Path), Gap: unfilled}, func(f finding.Finding) bool {
		if !sources.IsOwnError(f) {
			return false
		}
		data, _ := files.Read(files.Abs(f.Location.Path)) // What cannot be read has no placeholder.
		lines := strings.Split(source.Text(data), "\n")
		if p.IsRelease() {
			isOfChartFile := filepath.Base(f.Location.Path) == helm.ChartFile
			return isOfChartFile && slices.ContainsFunc(lines, unfilledChartField.MatchString)
		}
		// A parser may notice a line too late, or blame the line before.
		end := min(f.Location.Line+1, len(lines))
		start := min(max(f.Location.Line-2, 0), end)
		return slices.ContainsFunc(lines[start:end], unfilledLine.MatchString)
	})
}

// openPlaceholders takes the fields that hold a placeholder as not known, where that matters. The rest of each
// object is still checked. It gives the objects that are refused all the same.
func (j *Judge) openPlaceholders(p *sources.Part) (stillRefused []*manifest.Object) {
	for _, object := range p.Objects {
		refused := refusedFields(object)
		if len(refused) == 0 && !maySelectByPlaceholder(object) {
			continue
		}
		if j.openPlaceholdersOf(p, object, refused) {
			refused = refusedFields(object)
		}
		if len(refused) > 0 {
			stillRefused = append(stillRefused, object)
		}
	}
	return stillRefused
}

// maySelectByPlaceholder spares parsing most workloads again. A word such as NODE_POOL is valid in a selector.
func maySelectByPlaceholder(object *manifest.Object) bool {
	if !object.MakesPods() {
		return false
	}
	document, _ := object.Document()
	for line := range strings.Lines(document.Text) {
		if strings.Contains(line, "_") && !strings.Contains(line, "name:") && wordInCapitals.MatchString(line) {
			return true
		}
	}
	return false
}

// openPlaceholdersOf notes one gap for an object, however many placeholders it has, and reports whether it has any.
func (j *Judge) openPlaceholdersOf(p *sources.Part, object *manifest.Object, refused []source.Field) (found bool) {
	root := object.Node()
	for field, node := range tree.Scalars(root) {
		isRefused := slices.ContainsFunc(refused, func(other source.Field) bool { return slices.Equal(other, field) })
		if !isRefused && !object.AffectsScheduling(root, field) {
			continue
		}
		placeholder := j.placeholderIn(node.Value, p.Path)
		if placeholder == "" {
			continue
		}
		if !found {
			skipField(p, object, field, unfilled, field.String()+" holds the placeholder "+source.Clip(placeholder))
		}
		object.LeaveOpen(field)
		found = true
	}
	return found
}

// placeholderIn gives the first placeholder in a value of the input at a path, or "".
func (j *Judge) placeholderIn(value, path string) string {
	if match := evidentPlaceholder.FindString(value); match != "" && !slices.Contains(unsetOutput, match) {
		return match
	}
	for _, word := range wordInCapitals.FindAllString(value, -1) {
		if j.scriptsAround(path).replaced[word] {
			return word
		}
	}
	return ""
}
