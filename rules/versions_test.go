package rules_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

func TestWithNoVersionStatedAnErrorIsWhatFailsUnderEveryVersion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		errorsUnder := func(version string) []finding.Finding {
			findings := check(t, random.Manifests(), random.Nodes, rules.Options{KubeVersion: version}).Findings
			return lists.Filter(findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
		}
		unstated := errorsUnder("")
		everywhere := errorsUnder(kube.Default.String())
		if len(unstated)+len(everywhere) == 0 {
			return
		}
		// Manifests that use a field show that the cluster has it.
		oldest := kube.Oldest
		if strings.Contains(random.Manifests(), "resourceClaims:") {
			oldest = kube.ResourceClaims.Enabled
		}
		for version := oldest; version <= kube.Newest; version++ {
			stated := errorsUnder(version.String())
			for _, f := range unstated {
				if !hasSameError(stated, f) {
					t.Fatalf("an error with no version is none under %s: %s", version, f.Message)
				}
			}
			everywhere = lists.Filter(everywhere, func(f finding.Finding) bool { return hasSameError(stated, f) })
		}
		for _, f := range everywhere {
			if !hasSameError(unstated, f) {
				t.Fatalf("an error under every version is none with no version: %s", f.Message)
			}
		}
	})
}

// hasSameError allows for an error about several workloads, which is reported at any one of them.
func hasSameError(errors []finding.Finding, wanted finding.Finding) bool {
	isConcerned := func(object finding.Object) bool {
		return object.Name != "" && slices.Contains(concerns(wanted), object)
	}
	return slices.ContainsFunc(errors, func(f finding.Finding) bool {
		isAboutSeveral := f.Rule == "insufficient-capacity" && slices.ContainsFunc(concerns(f), isConcerned)
		return f.Rule == wanted.Rule && (f.Object == wanted.Object || isAboutSeveral)
	})
}
