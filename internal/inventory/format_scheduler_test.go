package inventory

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/manifest"
)

const schedulerConfig = bareNode + `---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
`

func TestSchedulerConfig(t *testing.T) {
	inventory := mustRead(t, schedulerConfig+`  - schedulerName: packed
    plugins:
      multiPoint: {enabled: [{name: Coscheduling}], disabled: [{name: DefaultPreemption}]}
      score: {enabled: [{name: NodeAffinity, weight: 7}], disabled: [{name: ImageLocality}]}`)
	want := &manifest.Profile{
		Name:       "packed",
		Off:        map[string]bool{"DefaultPreemption": true},
		Weights:    map[string]int{"NodeAffinity": 7, "ImageLocality": 0},
		Unmodelled: []string{"the plugin Coscheduling"},
	}
	if diff := cmp.Diff(want, inventory.Profiles[0]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMistakesInSchedulerConfig(t *testing.T) {
	scoring := func(strategy string) string {
		return "  - pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: " + strategy + "}}}]"
	}
	for profiles, words := range map[string]string{
		"  - {schedulrName: a}":             "unknown field",
		"  - {}\n  - {}":                    "two profiles",
		scoring("Packed"):                   "no scoring strategy",
		scoring("RequestedToCapacityRatio"): "refuse this shape",
	} {
		problem := mustRefuse(t, schedulerConfig+profiles)
		if !strings.Contains(problem.Message, words) || problem.Location.Line == 0 {
			t.Errorf("%s gives %+v, want %q at a line", profiles, problem, words)
		}
	}
}
