package linehash

import (
	"slices"
	"strings"
	"testing"
)

func TestAgreesWithGitHub(t *testing.T) {
	// The values are those that GitHub's uploader gives for these texts.
	abcd := []string{"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"}
	for content, want := range map[string][]string{
		"":                    {"c129715d7a2bc9a3:1"},
		"a\nb\nc\nd":          abcd,
		"a \r\n\tb\r  c\r\nd": abcd,
	} {
		if got := Lines(content); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", content, got, want)
		}
	}
}

func TestRepeatedLinesAreNumbered(t *testing.T) {
	got := Lines(strings.Repeat("replicas: 1\n", 30))
	if want := strings.TrimSuffix(got[0], ":1") + ":3"; got[2] != want {
		t.Errorf("got %s, want %s", got[2], want)
	}
}
