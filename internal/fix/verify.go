package fix

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// isGone reports whether the target's rule has fewer findings about its object than before.
func isGone(target finding.Finding, before, after []finding.Finding) bool {
	count := func(findings []finding.Finding) (n int) {
		for _, f := range findings {
			if f.Rule == target.Rule && f.Object == target.Object {
				n++
			}
		}
		return n
	}
	return count(after) < count(before)
}

// sideEffects compares the findings before a change with those after it. The
// change is harmful if it brings an error, or a warning about deploying the
// manifests. Other new warnings are returned, for the user to judge.
func sideEffects(before, after []finding.Finding) (warnings []string, harmful bool) {
	// Each finding from before excuses one afterwards that is no graver.
	excusedErrors := map[finding.Identity]int{}
	excusedFindings := map[finding.Identity]int{}
	for _, f := range before {
		id := f.Identity().InAnyField()
		if f.Severity == finding.Error {
			excusedErrors[id]++
		}
		if f.Severity.AtLeast(finding.Warning) {
			excusedFindings[id]++
		}
	}
	for _, f := range after {
		if f.Severity == finding.Note {
			continue
		}
		id := f.Identity().InAnyField()
		if f.Severity == finding.Error {
			if excusedErrors[id] == 0 {
				return nil, true
			}
			excusedErrors[id]--
		}
		switch {
		case excusedFindings[id] > 0:
			excusedFindings[id]--
		case finding.IsDeployScenario(id.Scenario):
			return nil, true
		default:
			warnings = append(warnings, f.Message)
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings), false
}

// withEdits returns a copy of the unit in which the edits have been made on the objects.
func withEdits(unit *manifest.Unit, edits []finding.Edit) (*manifest.Unit, error) {
	byObject := map[finding.Object][]finding.Edit{}
	for _, edit := range edits {
		byObject[edit.Object] = append(byObject[edit.Object], edit)
	}
	edited := *unit
	edited.Objects = slices.Clone(unit.Objects)
	edited.Shared = slices.Clone(unit.Shared)
	for _, objects := range [][]*manifest.Object{edited.Objects, edited.Shared} {
		for i, object := range objects {
			own := byObject[object.Ref]
			if own == nil {
				continue
			}
			changed, err := manifest.Edited(object, own)
			if err != nil {
				return nil, err
			}
			objects[i] = changed
		}
	}
	return &edited, nil
}

// tookEffect reports whether the edited fields are as intended in a unit that was
// loaded from the edited text. A chart, for one, may ignore a new value.
func tookEffect(edits []finding.Edit, intended, loaded *manifest.Unit) bool {
	return lists.All(edits, func(edit finding.Edit) bool {
		want := findObject(intended, edit.Object)
		got := findObject(loaded, edit.Object)
		if want == nil || got == nil {
			return false
		}
		field := edit.Field
		if edit.Operation == finding.Move {
			field = edit.To
		}
		wantValues := sortedLeaves(source.Get(want.Node(), field...))
		gotValues := sortedLeaves(source.Get(got.Node(), field...))
		return slices.Equal(wantValues, gotValues)
	})
}

// sortedLeaves lists the scalars below a node, with their keys. It sorts them because
// rendering reorders keys, and merging patches reorders lists.
func sortedLeaves(node *yaml.Node) (leaves []string) {
	switch source.TypeOf(node) {
	case source.Null:
		return nil
	case source.Mapping:
		for key, value := range source.Pairs(node) {
			leaves = append(leaves, key.Value+": "+strings.Join(sortedLeaves(value), ", "))
		}
	case source.Sequence:
		for _, item := range node.Content {
			leaves = append(leaves, strings.Join(sortedLeaves(item), ", "))
		}
	default:
		return []string{node.Value}
	}
	slices.Sort(leaves)
	return leaves
}
