package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// describe gives an offer the lines that it changes in the user's files.
func (f *Fixer) describe(o *offer, files map[string][]byte) {
	// Next to a chart's value may stand a password.
	inObject := slices.EqualFunc(o.edits, o.proposal.Edits, func(written textEdit, meant finding.Edit) bool {
		return slices.Equal(written.Field, meant.Field)
	})
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data, _ := f.read(path) // the offer was made from it
		before, after := source.Text(data), source.Text(files[path])
		diff := shortDiff("a/"+path, "b/"+path, before, after, inObject && !source.LooksSecret(before))
		if source.LooksSecret(diff) {
			// The secret shares a line with the change, as in minified JSON.
			o.fix.Diff, o.fix.Replacements = "", nil
			return
		}
		o.fix.Diff += diff
		if o.fix.Manual == "" {
			o.fix.Replacements = append(o.fix.Replacements, replacements(path, before, after)...)
		}
	}
}

// objectDiff shows a change that has no lines of its own in any file, on the
// objects as they are rendered.
func objectDiff(unit, intended *manifest.Unit, edits []finding.Edit) string {
	var diff strings.Builder
	seen := map[finding.Object]bool{}
	for _, edit := range edits {
		before, after := findObject(unit, edit.Object), findObject(intended, edit.Object)
		if seen[edit.Object] || after == nil {
			continue
		}
		seen[edit.Object] = true
		label := edit.Object.String()
		diff.WriteString(shortDiff(label+", as rendered", label+", fixed", blockYAML(before.Node()), blockYAML(after.Node()), true))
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

// shortDiff is a unified diff for a report. It has a little context, unless
// that would show a credential or the value of an environment variable.
func shortDiff(from, to, before, after string, withContext bool) string {
	edits := udiff.Lines(before, after)
	diff, _ := udiff.ToUnified(from, to, before, edits, 2) // the edits fit the text
	if !withContext || source.LooksSecret(diff) || strings.Contains(diff, "value:") || strings.Contains(diff, `"value"`) {
		diff, _ = udiff.ToUnified(from, to, before, edits, 0)
	}
	return diff
}
