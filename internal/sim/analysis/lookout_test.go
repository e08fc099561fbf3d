package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func pools(fields ...string) string {
	for i, field := range fields {
		name, _, _ := strings.Cut(field, ",")
		fields[i] = fmt.Sprintf("name: %s, labels: {pool: %s}, allocatable: {cpu: 4, memory: 8Gi}", field, name)
	}
	return fixture.Pools(fields...)
}

func within(pools string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [" + pools + "]}]}]}}},"
}

func TestAnEventIsPlayedWhileItCanBringNews(t *testing.T) {
	const high = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 50}\n"
	web := fixture.Workload("Deployment", "web", "3", "strategy: {type: Recreate},", within("c"))
	for name, c := range map[string]struct {
		unit, nodes string
		effect      Effect
		event       string
	}{
		"a victim preempts in turn, in a pool that the first pod cannot use": {
			web, pools("a, count: 1", "b, count: 1", "c, count: 1") +
				fixture.Residents("top", "4", "priority: 100,"+within("b"), "a-1") + fixture.Residents("mid", "2", "priority: 10,"+within("b, c"), "b-1"),
			Preempted, "drain=a-1",
		},
		"a pod that waits preempts once its rival has gone": {
			web, pools("a, count: 1, zones: [z]", "c, count: 1, zones: [z]") + fixture.Residents("new", "2", "priority: 10,"+fixture.Apart("old", "topology.kubernetes.io/zone"), "a-1") +
				fixture.Residents("old", "1", "priority: 0, preemptionPolicy: Never,"+within("a"), "a-1") + fixture.Residents("x", "0", "priority: -5,", "c-1"),
			Preempted, "drain=a-1",
		},
		"a workload of the unit preempts another": {
			high + web + fixture.Workload("Deployment", "api", "4", "strategy: {type: Recreate},", "priorityClassName: high,"),
			pools("a, count: 1", "c, count: 1") + fixture.Residents("idle", "0", "", "a-1"),
			Preempted, "drain=a-1",
		},
		"a DaemonSet cannot run on the node that is added": {
			fixture.Workload("DaemonSet", "agent", "1", "", "nodeSelector: {pool: b},"+strings.Replace(fixture.Apart("absent", "kubernetes.io/hostname"), "Anti", "", 1)),
			pools("a, count: 1", "b, count: 0, maxCount: 1") + fixture.Residents("old", "1", "", "a-1"),
			Pending, "drain=a-1",
		},
		"a drain is refused after a preemption that is told already": {
			fixture.Workload("Deployment", "web", "2", "replicas: 2, strategy: {type: Recreate},", within("a, c")) +
				"---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}\n",
			pools("a, count: 1", "c, count: 1", "b, count: 1") + strings.NewReplacer("kind: ReplicaSet", "kind: CronJob").Replace(
				fixture.Residents("early", "2", "priority: 9,"+within("a, c"), "a-1", "c-1")) + fixture.Residents("idle", "0", "priority: 0,", "b-1"),
			Undrained, "drain=a-1",
		},
	} {
		faults := holdEqual(t, fixture.Cluster(t, c.unit, c.nodes))
		if !slices.ContainsFunc(
			faults,
			func(f Fault) bool { return f.Effect == c.effect && f.Event.String() == c.event },
		) {
			t.Errorf("%s: no fault of %s among %d", name, c.event, len(faults))
		}
	}
}
