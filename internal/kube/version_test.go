package kube_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/kube"
)

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]kube.Version{"": 34, "1.30": 30, "v1.34.3": 34, "v1.31.2-eks-7f9249a": 31, "1.29+": 29, "1.3": 0, "1.38": 38, "1.39": 0, "2.0": 0, "latest": 0} {
		if got, err := kube.ParseVersion(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d and %v, want %d", text, got, err, want)
		}
	}
}
