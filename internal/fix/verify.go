package fix

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// isGone reports whether a rule has less to say about the target's object.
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
// manifests. Other new warnings are returned, for the user to weigh.
func sideEffects(before, after []finding.Finding) (warnings []string, harmful bool) {
	errorsLeft := map[finding.Identity]int{}
	warningsLeft := map[finding.Identity]int{}
	for _, f := range before {
		switch f.Severity {
		case finding.Error:
			errorsLeft[f.Identity().InAnyField()]++
			warningsLeft[f.Identity().InAnyField()]++ // an error may turn into a warning
		case finding.Warning:
			warningsLeft[f.Identity().InAnyField()]++
		}
	}
	for _, f := range after {
		fault := f.Identity().InAnyField()
		if f.Severity == finding.Error {
			errorsLeft[fault]--
			if errorsLeft[fault] < 0 {
				return nil, true
			}
		}
		if f.Severity == finding.Note {
			continue
		}
		warningsLeft[fault]--
		if warningsLeft[fault] >= 0 {
			continue
		}
		if slices.Contains([]string{"admission", "apply", "rollout"}, fault.Scenario) {
			return nil, true
		}
		warnings = append(warnings, f.Message)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings), false
}

// withEdits returns the unit as it would be after the edits.
func withEdits(unit *manifest.Unit, edits []finding.Edit) (*manifest.Unit, error) {
	byObject := map[finding.Object][]finding.Edit{}
	for _, edit := range edits {
		byObject[edit.Object] = append(byObject[edit.Object], edit)
	}
	contents := *unit
	contents.Objects = slices.Clone(contents.Objects)
	contents.Shared = slices.Clone(contents.Shared)
	for _, objects := range [][]*manifest.Object{contents.Objects, contents.Shared} {
		for i, object := range objects {
			if own := byObject[object.Ref]; own != nil {
				edited, err := manifest.Edited(object, own)
				if err != nil {
					return nil, err
				}
				objects[i] = edited
			}
		}
	}
	return &contents, nil
}

// tookEffect reports whether the edited fields of a unit that was loaded from
// changed text are as intended. A chart, for one, may ignore a new value.
func tookEffect(edits []finding.Edit, intended, loaded *manifest.Unit) bool {
	return !slices.ContainsFunc(edits, func(edit finding.Edit) bool {
		field := edit.Field
		if edit.Operation == finding.Move {
			field = edit.To
		}
		want := findObject(intended, edit.Object)
		got := findObject(loaded, edit.Object)
		return want == nil || got == nil ||
			!slices.Equal(leaves(source.Get(want.Node(), field...)), leaves(source.Get(got.Node(), field...)))
	})
}

// leaves lists the scalars below a node with their keys, in no order of the
// file's: rendering sorts keys, and merging patches reorders lists.
func leaves(node *yaml.Node) []string {
	var found []string
	switch source.TypeOf(node) {
	case source.Null:
	case source.Mapping:
		for key, value := range source.Pairs(node) {
			found = append(found, key.Value+": "+strings.Join(leaves(value), ", "))
		}
	case source.Sequence:
		for _, item := range node.Content {
			found = append(found, strings.Join(leaves(item), ", "))
		}
	default:
		found = append(found, node.Value)
	}
	slices.Sort(found)
	return found
}
