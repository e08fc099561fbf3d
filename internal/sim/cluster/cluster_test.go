package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestEffectiveRequests(t *testing.T) {
	const (
		sidecar = "{name: s, image: s, restartPolicy: Always, resources: {requests: {cpu: 300m}}}"
		setup   = "{name: i, image: i, resources: {limits: {cpu: 2}}}"
		runtime = "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, handler: vm, overhead: {podFixed: {cpu: 250m}}}\n"
	)
	for pod, want := range map[string]int64{
		"":                                   1000,
		"initContainers: [" + sidecar + "],": 1300,
		"initContainers: [" + setup + ", " + sidecar + "],": 2000,
		"initContainers: [" + sidecar + ", " + setup + "],": 2300,
		"runtimeClassName: vm,":                             1250,
		"resources: {requests: {cpu: 3}},":                  3000,
		"resources: {limits: {cpu: 3}},":                    1000,
	} {
		if got := fixture.Cluster(t, runtime+fixture.Workload("Deployment", "web", "1", "", pod), "").Workloads[0].Pod.Requests.CPU; got != want {
			t.Errorf("%s: got %d, want %d", pod, got, want)
		}
	}
}

func TestAbsurdRequestsAreClamped(t *testing.T) {
	if got := fixture.Cluster(t, fixture.Workload("Deployment", "web", "9E", "", ""), "").Workloads[0].Pod.Requests.CPU; got != cluster.Boundless {
		t.Errorf("got %d", got)
	}
}

func TestOrderOfArrival(t *testing.T) {
	manifests := fixture.Workload("Deployment", "critical", "1", "", "priorityClassName: system-cluster-critical,") +
		fixture.Workload("StatefulSet", "a", "1", "", "") + fixture.Workload("Deployment", "b", "1", "", "") +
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
	for _, c := range []struct{ kind, spec, want string }{
		{"Deployment", "replicas: 3,", "1 0"},
		{"Deployment", "replicas: 4,", "1 1"},
		{"Deployment", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}},", "0 1"},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 10%}},", "0 1"},
	} {
		w := fixture.Cluster(t, fixture.Workload(c.kind, "web", "1", c.spec, ""), "").Workloads[0]
		if got := fmt.Sprint(w.RollingLimits(w.Replicas)); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.kind, c.spec, got, c.want)
		}
	}
}

func TestBudgetsRoundUp(t *testing.T) {
	for bound, want := range map[string]int{"minAvailable: 2,": 1, "minAvailable: 70%,": 0, "maxUnavailable: 10%,": 1, "maxUnavailable: 0,": 0, "": 0} {
		b := fixture.Cluster(t, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {"+bound+" selector: {}}}", "").Budgets[0]
		if got := b.Allowed(cluster.BudgetCounts{Pods: 3, Healthy: 3, Scale: 3}); got != want {
			t.Errorf("%s allows %d, want %d", bound, got, want)
		}
	}
}

func TestADumpedPodGivesWayToItsLintedOwner(t *testing.T) {
	manifests := fixture.Workload("Deployment", "web", "1", "", "") + fixture.Workload("StatefulSet", "db", "1", "", "")
	for owner, replaced := range map[string]bool{
		"kind: ReplicaSet, name: web-5f7": true, "kind: StatefulSet, name: db": true,
		"kind: ReplicaSet, name: web-admin-5f7": false, "kind: DaemonSet, name: web": false,
	} {
		dump := fixture.Pools(
			"name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}",
		) + "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default, " +
			"labels: {pod-template-hash: 5f7}, ownerReferences: [{" + owner + ", controller: true}]}, spec: {nodeName: n-1, containers: [{name: c}]}}"
		if residents := fixture.Cluster(t, manifests, dump).ExistingWorkloads; (len(residents) == 0) != replaced {
			t.Errorf("%s: %d residents", owner, len(residents))
		}
	}
}

func TestFormat(t *testing.T) {
	for want, amount := range map[string]cluster.Amount{
		"1500m": {Name: corev1.ResourceCPU, Value: 1500}, "2Gi": {Name: corev1.ResourceMemory, Value: 2 << 30},
		"2G": {Name: corev1.ResourceMemory, Value: 2e9}, "1908Mi": {Name: corev1.ResourceMemory, Value: 2e9 + 200_001}, "2": {Name: "nvidia.com/gpu", Value: 2},
	} {
		if got := cluster.Format(amount.Name, amount.Value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAUnitsBudgetsAndServicesReachTheDumpsPodsInThatUnitAlone(t *testing.T) {
	object := func(kind, name, selector string) string {
		version := map[string]string{"Service": "v1", "PodDisruptionBudget": "policy/v1"}[kind]
		return fmt.Sprintf(
			"---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {selector: %s}}\n",
			version,
			kind,
			name,
			selector,
		)
	}
	const selectsOld, selectsOther = "{matchLabels: {app: old}}", "{matchLabels: {app: other}}"
	// A pod with no owner has only a Service to give it peers.
	pods := strings.ReplaceAll(fixture.Residents("old", "1", "", "n-1"), "kind: ReplicaSet", "kind: Node")
	dump := fixture.Inventory(t, fixture.Pools("name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}")+pods+
		object("PodDisruptionBudget", "listed", selectsOld)+object("Service", "listed", "{app: old}"))
	for _, c := range []struct{ unit, want string }{
		{object("PodDisruptionBudget", "own", selectsOld), "[own listed] true"},
		{object("PodDisruptionBudget", "listed", selectsOther), "[] true"},
		{object("Service", "listed", "{app: other}"), "[listed] false"},
		{object("PodDisruptionBudget", "own, namespace: elsewhere", selectsOld), "[listed] true"},
	} {
		model := cluster.New(fixture.Unit(t, c.unit), dump, cluster.Options{})
		owner := model.ExistingWorkloads[0]
		var names []string
		for _, budget := range model.BudgetsOf(owner.Pod) {
			names = append(names, model.Budgets[budget.Index].Ref.Name)
		}
		if got := fmt.Sprint(names, model.Peers(owner, owner.Pod) != nil); got != c.want {
			t.Errorf("%sgot %s, want %s", c.unit, got, c.want)
		}
	}
}
