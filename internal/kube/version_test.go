package kube_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/kube"
)

func TestParseVersion(t *testing.T) {
	const refused = 0
	for text, want := range map[string]kube.Version{
		"":                    34,
		"1.30":                30,
		"1.38":                38,
		"1.29+":               29,
		"v1.34.3":             34,
		"v1.31.2-eks-7f9249a": 31,
		"1.3":                 refused,
		"1.39":                refused,
		"2.0":                 refused,
		"latest":              refused,
	} {
		got, err := kube.ParseVersion(text)
		if isRefused := err != nil; got != want || isRefused != (want == refused) {
			t.Errorf("%q gives %d and %v, want %d", text, got, err, want)
		}
	}
}
