package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const oneNode = "name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}"

func firstWorkload(t *testing.T, manifests string) *cluster.Workload {
	t.Helper()
	return fixture.Cluster(t, manifests, "").Workloads[0]
}

func TestEffectiveRequests(t *testing.T) {
	const (
		sidecar      = "{name: s, image: s, restartPolicy: Always, resources: {requests: {cpu: 300m}}}"
		setup        = "{name: i, image: i, resources: {limits: {cpu: 2}}}"
		runtimeClass = "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, " +
			"handler: vm, overhead: {podFixed: {cpu: 250m}}}\n"
	)
	for _, c := range []struct {
		podSpec string
		want    int64
	}{
		{"", 1000},
		{"initContainers: [" + sidecar + "],", 1300},
		{"initContainers: [" + setup + ", " + sidecar + "],", 2000},
		{"initContainers: [" + sidecar + ", " + setup + "],", 2300},
		{"runtimeClassName: vm,", 1250},
		{"resources: {requests: {cpu: 3}},", 3000},
		{"resources: {limits: {cpu: 3}},", 1000},
	} {
		w := firstWorkload(t, runtimeClass+fixture.Workload("Deployment", "web", "1", "", c.podSpec))
		if got := w.Pod.Requests.CPU; got != c.want {
			t.Errorf("%s: got %d, want %d", c.podSpec, got, c.want)
		}
	}
}

func TestAbsurdRequestsAreClamped(t *testing.T) {
	w := firstWorkload(t, fixture.Workload("Deployment", "web", "9E", "", ""))
	if got := w.Pod.Requests.CPU; got != resources.Boundless {
		t.Errorf("got %d", got)
	}
}

func TestOrderOfArrival(t *testing.T) {
	manifests := fixture.Workload("Deployment", "critical", "1", "", "priorityClassName: system-cluster-critical,") +
		fixture.Workload("StatefulSet", "a", "1", "", "") +
		fixture.Workload("Deployment", "b", "1", "", "") +
		fixture.Workload("DaemonSet", "z", "1", "", "priorityClassName: system-node-critical,")
	var got []string
	for _, w := range fixture.Cluster(t, manifests, "").Workloads {
		got = append(got, w.Ref.Name)
	}
	if want := []string{"z", "b", "a", "critical"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRollingLimits(t *testing.T) {
	for _, c := range []struct {
		kind, spec         string
		surge, unavailable int
	}{
		{"Deployment", "replicas: 3,", 1, 0},
		{"Deployment", "replicas: 4,", 1, 1},
		{"Deployment", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}},", 0, 1},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 10%}},", 0, 1},
	} {
		w := firstWorkload(t, fixture.Workload(c.kind, "web", "1", c.spec, ""))
		surge, unavailable := w.RollingLimits(w.Replicas)
		if surge != c.surge || unavailable != c.unavailable {
			t.Errorf("%s %s: got %d and %d, want %d and %d", c.kind, c.spec, surge, unavailable, c.surge, c.unavailable)
		}
	}
}

func TestBudgetsRoundUp(t *testing.T) {
	const format = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {%s selector: {}}}"
	for setting, want := range map[string]int{
		"minAvailable: 2,":     1,
		"minAvailable: 70%,":   0,
		"maxUnavailable: 10%,": 1,
		"maxUnavailable: 0,":   0,
		"":                     0,
	} {
		budget := fixture.Cluster(t, fmt.Sprintf(format, setting), "").Budgets[0]
		if got := budget.Allowed(cluster.BudgetCounts{Pods: 3, Healthy: 3, Scale: 3}); got != want {
			t.Errorf("%s allows %d, want %d", setting, got, want)
		}
	}
}

func TestADumpedPodGivesWayToItsLintedOwner(t *testing.T) {
	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default, " +
		"labels: {pod-template-hash: 5f7}, ownerReferences: [{%s, controller: true}]}, " +
		"spec: {nodeName: n-1, containers: [{name: c}]}}"
	manifests := fixture.Workload("Deployment", "web", "1", "", "") + fixture.Workload("StatefulSet", "db", "1", "", "")
	for owner, wantReplaced := range map[string]bool{
		"kind: ReplicaSet, name: web-5f7":       true,
		"kind: StatefulSet, name: db":           true,
		"kind: ReplicaSet, name: web-admin-5f7": false,
		"kind: DaemonSet, name: web":            false,
	} {
		dump := fixture.Pools(oneNode) + fmt.Sprintf(pod, owner)
		existing := fixture.Cluster(t, manifests, dump).ExistingWorkloads
		if isReplaced := len(existing) == 0; isReplaced != wantReplaced {
			t.Errorf("%s: %d existing workloads", owner, len(existing))
		}
	}
}

func TestAUnitsBudgetsAndServicesReachTheDumpsPodsInThatUnitAlone(t *testing.T) {
	budget := func(name, app string) string {
		const format = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, " +
			"spec: {selector: {matchLabels: {app: %s}}}}\n"
		return fmt.Sprintf(format, name, app)
	}
	service := func(name, app string) string {
		const format = "---\n{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: %s}}}\n"
		return fmt.Sprintf(format, name, app)
	}
	// A pod with no owner has only a Service to give it peers.
	pods := strings.ReplaceAll(fixture.ExistingPods("old", "1", "", "n-1"), "kind: ReplicaSet", "kind: Node")
	dump := fixture.Inventory(t, fixture.Pools(oneNode)+pods+budget("listed", "old")+service("listed", "old"))
	for _, c := range []struct {
		unit     string
		budgets  []string
		hasPeers bool
	}{
		{budget("own", "old"), []string{"own", "listed"}, true},
		{budget("listed", "other"), nil, true},
		{service("listed", "other"), []string{"listed"}, false},
		{budget("own, namespace: elsewhere", "old"), []string{"listed"}, true},
	} {
		model := cluster.New(fixture.Unit(t, c.unit), dump, cluster.Options{})
		owner := model.ExistingWorkloads[0]
		var budgets []string
		for _, selecting := range model.BudgetsOf(owner.Pod) {
			budgets = append(budgets, model.Budgets[selecting.Index].Ref.Name)
		}
		hasPeers := model.Peers(owner, owner.Pod) != nil
		if !slices.Equal(budgets, c.budgets) || hasPeers != c.hasPeers {
			t.Errorf("%sgot %v and peers %t, want %v and %t", c.unit, budgets, hasPeers, c.budgets, c.hasPeers)
		}
	}
}
