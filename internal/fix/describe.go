package fix

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// describe gives an offer the lines that it changes in the user's files.
func (f *Fixer) describe(o *offer, files map[string][]byte) {
	// Next to a chart's value may stand a password, under any name.
	inObject := slices.EqualFunc(o.edits, o.proposal.Edits, func(written textEdit, meant finding.Edit) bool {
		return slices.Equal(written.Field, meant.Field)
	})
	context := 0
	if inObject {
		context = reportContext
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data, _ := f.read(path) // the offer was made from it
		before := source.Text(data)
		after := source.Text(files[path])
		hunks := hunksOf(before, after, context)
		if slices.ContainsFunc(hunks, hunk.changesSecret) {
			// The secret shares a line with the change, as in minified JSON.
			o.fix.Diff, o.fix.Replacements = "", nil
			return
		}
		o.fix.Diff += unified("a/"+path, "b/"+path, hunks)
		if o.fix.Manual == "" {
			o.fix.Replacements = append(o.fix.Replacements, replacements(path, before, after)...)
		}
	}
}

// reportContext is how many lines a report shows around a change.
const reportContext = 2

// objectDiff shows a change that has no lines of its own in any file, on the
// objects as they are rendered.
func objectDiff(unit, intended *manifest.Unit, edits []finding.Edit) string {
	var diff strings.Builder
	seen := map[finding.Object]bool{}
	for _, edit := range edits {
		before := findObject(unit, edit.Object)
		after := findObject(intended, edit.Object)
		if seen[edit.Object] || after == nil {
			continue
		}
		seen[edit.Object] = true
		label := edit.Object.String()
		hunks := hunksOf(blockYAML(before.Node()), blockYAML(after.Node()), reportContext)
		diff.WriteString(unified(label+", as rendered", label+", fixed", slices.DeleteFunc(hunks, hunk.changesSecret)))
	}
	return diff.String()
}

func blockYAML(node *yaml.Node) string {
	text, _ := yaml.Marshal(unstyled(node)) // what was parsed can be printed
	return string(text)
}

func unstyled(node *yaml.Node) *yaml.Node {
	bare := &yaml.Node{Kind: node.Kind, Value: node.Value}
	if source.TypeOf(node) == source.String {
		bare.Tag = yaml.NodeTagString
	}
	for _, child := range node.Content {
		bare.Content = append(bare.Content, unstyled(child))
	}
	return bare
}
