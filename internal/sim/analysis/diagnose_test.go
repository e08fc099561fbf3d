package analysis

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const autoscaledPool = "name: auto, count: 1, maxCount: 3, labels: {pool: auto}, allocatable: {cpu: 4, memory: 8Gi}"

func TestADaemonSetThatTheProfileKeepsOffItsNodeIsPending(t *testing.T) {
	const term = "{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [auto]}]}]}"
	const profile = "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [" +
		"{pluginConfig: [{name: NodeAffinity, args: {addedAffinity: {" + podspec.RequiredKey + ": " + term + "}}}]}]}\n"
	pools := fixture.Pools("name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}", autoscaledPool)
	faults := analyseCluster(fixture.Cluster(t, daemonSet("agent", "1", ""), pools+profile), Options{}).Faults
	if len(faults) != 1 || faults[0].Effect != Pending || faults[0].Size != 1 {
		t.Errorf("got %+v", faults)
	}
}

func TestAChangeMayAddADaemonSetWhileTheBaseHasPendingPods(t *testing.T) {
	tooLarge := deployment("web", "9", 1, "")
	models := assumption.NewModels(assumption.Input{
		Base:      fixture.Unit(t, tooLarge),
		Unit:      fixture.Unit(t, tooLarge+daemonSet("agent", "1", "")),
		Inventory: fixture.Inventory(t, fixture.Pools(autoscaledPool)),
	})
	faults := Of(models, Options{}).Faults
	if !slices.ContainsFunc(faults, func(f Fault) bool { return f.Cause().Reason == TooLarge }) {
		t.Errorf("got %+v", faults)
	}
}
