package source

import (
	"slices"
	"testing"
)

func TestParseFieldUndoesString(t *testing.T) {
	for _, field := range []Field{
		nil,
		{"spec", "replicas"},
		{"0", "value"},
		{"containers", "0", "resources", "limits", "nvidia.com/gpu"},
		{"terms", "1", "0", "kubernetes.io/os", "key"},
	} {
		if got := ParseField(field.String()); !slices.Equal(got, field) {
			t.Errorf("%s: got %q", field, []string(got))
		}
	}
}
