package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestPodsOfADumpStayWhereTheyAre(t *testing.T) {
	const cordoned = "---\n{apiVersion: v1, kind: Node, metadata: {name: shut, labels: {kubernetes.io/hostname: shut}}, " +
		"spec: {unschedulable: true}, status: {allocatable: {cpu: 4, memory: 8Gi}}}\n"
	apart := affinity(perNode("podAntiAffinity", "matchLabels: {app: web}"))
	running := func(cpu, pod string, nodes ...string) (text string) {
		const format = "---\n{apiVersion: v1, kind: Pod, metadata: {name: web-5f-%d, namespace: default, " +
			"labels: {app: web, pod-template-hash: 5f}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, " +
			"name: web-5f, uid: u, controller: true}]}, " +
			"spec: {%s nodeName: %s, containers: [{name: c, resources: {requests: {cpu: %s}}}]}}\n"
		for i, node := range nodes {
			text += fmt.Sprintf(format, i, pod, node, cpu)
		}
		return text
	}
	checkApply(t, map[string]applyCase{
		"one is on a cordoned node": {
			manifests: deployment("web", "1", 2, apart),
			nodes:     nodes(1) + cordoned + running("1", apart, "n-1", "shut"),
		},
		"only the added replica is Pending": {
			manifests: deployment("web", "1", 3, apart),
			nodes:     nodes(1) + cordoned + running("1", apart, "n-1", "shut"),
			want:      certain("web", 1, "", OwnAntiAffinity),
		},
		"a changed template loses the cordoned node": {
			manifests: deployment("web", "2", 2, apart),
			nodes:     nodes(1) + cordoned + running("1", apart, "n-1", "shut"),
			want:      certain("web", 1, "", OwnAntiAffinity),
		},
		"a rollout to pods that fit nowhere is still an error": {
			manifests: fixture.Workload("Deployment", "web", "9", "", ""),
			nodes:     nodes(1) + running("1", "", "n-1"),
			want:      certain("web", 1, "", TooLarge),
		},
		"the node is overcommitted": {
			manifests: deployment("web", "3", 2, ""),
			nodes:     nodes(1) + running("3", "", "n-1", "n-1"),
		},
		"the quota is below what runs": {
			manifests: deployment("web", "1", 2, "") + quota(1),
			nodes:     nodes(1) + running("1", "", "n-1", "n-1"),
		},
		"the quota refuses only the added replica": {
			manifests: deployment("web", "1", 3, "") + quota(1),
			nodes:     nodes(1) + running("1", "", "n-1", "n-1"),
			want:      certain("web", 1, "", OverQuota),
		},
		"the partner has left since": {
			manifests: deployment("web", "1", 1, beside("app: gone")),
			nodes:     nodes(1) + running("1", beside("app: gone"), "n-1"),
		},
	})
}

// A dump of the unit's own placement must draw no error on apply, whichever nodes are cordoned afterwards.
func TestNoErrorIsAboutAWorkloadThatRunsInFull(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		inventory := fixture.Inventory(t, random.Nodes)
		sim := scenario.Apply(c, scheduler.Options{Seed: rapid.Uint64Range(0, 8).Draw(t, "seed")})
		runsInFull := map[cluster.ID]bool{}
		for _, state := range sim.States {
			runsInFull[state.ID()] = state.Simulated() && state.Running() > 0 && !sim.LacksPods(state)
			for pod := range state.Pods() {
				if pod.Node == nil || pod.Node.Added || !pod.IsNeverEvictedBy(pod.Node.Spec.Taints) {
					runsInFull[state.ID()] = false
					continue
				}
				inventory.Objects = append(inventory.Objects, dumped(pod))
			}
		}
		for _, object := range inventory.Objects {
			if node, isNode := object.Value.(*corev1.Node); isNode && rapid.Bool().Draw(t, "cordoned") {
				node.Spec.Unschedulable = true
				taint := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
				node.Spec.Taints = append(slices.Clip(node.Spec.Taints), taint)
			}
		}
		again := cluster.New(fixture.Unit(t, random.Manifests()), inventory, cluster.Options{})
		for _, f := range checkShortcuts(t, again) {
			isErrorOnApply := f.Severity == finding.Error && f.Event.Kind == scenario.Applied
			if isErrorOnApply && runsInFull[f.Workload.ID()] && len(f.Rivals) == 0 {
				t.Fatalf("%s runs, but has an error for reason %d", f.Workload.Ref, f.Cause().Reason)
			}
		}
	})
}

// dumped returns a simulated pod as a dump would list it.
func dumped(pod *scenario.Pod) *manifest.Object {
	owner := pod.Owner.Ref
	value := &corev1.Pod{Spec: *pod.Spec}
	value.Name = cmp.Or(pod.Name(), fmt.Sprintf("%s-%d", owner.Name, pod.ID))
	value.Namespace = owner.Namespace
	value.Labels = pod.Labels
	value.Spec.NodeName = pod.Node.Name
	value.OwnerReferences = []metav1.OwnerReference{{Kind: owner.Kind, Name: owner.Name, Controller: new(true)}}
	return &manifest.Object{
		Ref:   finding.Object{Kind: "Pod", Namespace: owner.Namespace, Name: value.Name},
		Value: value,
	}
}
