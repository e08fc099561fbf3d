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

// reportContext is how many lines a report shows around a change.
const reportContext = 2

// describe gives an offer's fix a diff: of the user's files if possible, and else of the objects.
func (f *Fixer) describe(o *offer) {
	f.describeSplices(o)
	if o.fix.Diff == "" {
		o.fix.Diff = objectDiff(f.unitOf(o.target), o.intended, o.proposal.Edits)
	}
}

func (f *Fixer) describeSplices(o *offer) {
	// A chart's values file may hold a password under any name, so its other lines are not shown.
	context := 0
	if o.editsFieldsInPlace() {
		context = reportContext
	}
	for _, path := range slices.Sorted(maps.Keys(o.splices)) {
		changed := f.open(path).excerptAround(o.splices[path])
		hunks := hunksOf(changed, context)
		if slices.ContainsFunc(hunks, hunk.hasSecret) {
			// The secret shares a line with the change, as in minified JSON.
			o.fix.Diff = ""
			o.fix.Replacements = nil
			return
		}
		o.fix.Diff += unifiedDiff("a/"+path, "b/"+path, hunks)
		if !o.isWritable() {
			continue
		}
		for _, r := range replacements(path, changed.before, changed.after) {
			r.Line += changed.linesAbove
			r.EndLine += changed.linesAbove
			o.fix.Replacements = append(o.fix.Replacements, r)
		}
	}
}

// editsFieldsInPlace reports whether each field has the same path in the text as in its object.
// That is so in a manifest or a patch, but not in a values file.
func (o *offer) editsFieldsInPlace() bool {
	return slices.EqualFunc(o.edits, o.proposal.Edits, func(inText textEdit, inObject finding.Edit) bool {
		return slices.Equal(inText.Field, inObject.Field)
	})
}

// objectDiff shows edits on the rendered objects. It serves a change that cannot be shown in any file.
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
		hunks := hunksOf(excerpt{before: blockYAML(before.Node()), after: blockYAML(after.Node())}, reportContext)
		hunks = slices.DeleteFunc(hunks, hunk.hasSecret)
		label := edit.Object.String()
		diff.WriteString(unifiedDiff(label+", as rendered", label+", fixed", hunks))
	}
	return diff.String()
}

func blockYAML(node *yaml.Node) string {
	text, _ := yaml.Marshal(unstyled(node)) // What was parsed can be printed.
	return string(text)
}

// unstyled copies a node without its comments, its quotes and its flow style.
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
