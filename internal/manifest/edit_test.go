package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// edit makes an edit. The argument is the new value, or the field to move to.
func edit(operation finding.Operation, field, argument string) finding.Edit {
	return finding.Edit{Operation: operation, Field: source.Dotted(field), Value: argument, To: source.Dotted(argument)}
}

func TestEdited(t *testing.T) {
	const requests = "spec.template.spec.containers.0.resources.requests"
	for name, test := range map[string]struct {
		before string
		edit   finding.Edit
		after  string
	}{
		"set": {
			before: web,
			edit:   edit(finding.Set, "spec.replicas", "3"),
			after:  webWith("5", "3"),
		},
		"set parents": {
			before: web,
			edit:   edit(finding.Set, "spec.strategy.rollingUpdate.maxSurge", "10%"),
			after:  web + "  strategy: {rollingUpdate: {maxSurge: 10%}}",
		},
		"append": {
			before: web,
			edit:   edit(finding.Append, "spec.template.spec.tolerations", "key: a"),
			after:  web + "      tolerations: [{key: a}]",
		},
		"remove": {
			before: web + "  strategy: {rollingUpdate: {maxSurge: 1}}",
			edit:   edit(finding.Remove, "spec.strategy.rollingUpdate.maxSurge", ""),
			after:  web,
		},
		"rename": {
			before: webWith("requests", "request"),
			edit:   edit(finding.Move, strings.TrimSuffix(requests, "s"), requests),
			after:  web,
		},
		"move down": {
			before: webWith("matchLabels: {app: web}", "app: web"),
			edit:   edit(finding.Move, "spec.selector.app", "spec.selector.matchLabels.app"),
			after:  web,
		},
		"alias": {
			before: webWith("matchLabels:", "matchLabels: &l", "labels: {app: web}", "labels: *l"),
			edit:   edit(finding.Set, "spec.selector.matchLabels.app", "x"),
			after:  webWith("Labels: {app: web}", "Labels: {app: x}"),
		},
	} {
		object := readOne(t, test.before)
		edited, err := Edited(object, []finding.Edit{test.edit})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(readOne(t, test.after).Value, edited.Value); diff != "" || len(edited.Faults) > 0 {
			t.Errorf("%s: faults %v (-want +got):\n%s", name, edited.Faults, diff)
		}
		if object.Digest() != readOne(t, test.before).Digest() || edited.Origin != object.Origin {
			t.Errorf("%s: the object or its origin changed", name)
		}
	}
}

func TestImpossibleEdits(t *testing.T) {
	for _, impossible := range []finding.Edit{
		edit(finding.Remove, "spec.paused", ""),
		edit(finding.Set, "spec.replicas.a", "1"),
		edit(finding.Set, "spec.replicas", "["),
		edit(finding.Append, "spec.selector", "a"),
		edit(finding.Move, "spec.replicas", "spec.selector"),
	} {
		if _, err := Edited(readOne(t, web), []finding.Edit{impossible}); err == nil {
			t.Errorf("%+v: no error", impossible)
		}
	}
}
