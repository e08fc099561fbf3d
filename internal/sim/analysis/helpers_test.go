package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const hostname = "kubernetes.io/hostname"

// These are fields of a pod's metadata.
const (
	ownedByJob        = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: report, uid: u, controller: true}],"
	ownedByReplicaSet = "ownerReferences: " +
		"[{apiVersion: apps/v1, kind: ReplicaSet, name: legacy, uid: u, controller: true}],"
	terminating = `deletionTimestamp: "2026-01-01T00:00:00Z",`
)

// nodes writes an inventory of nodes with 4 CPU, named n-1, n-2 and so on.
func nodes(count int) string {
	return fixture.Pools(fmt.Sprintf("name: n, count: %d, allocatable: {cpu: 4, memory: 8Gi}", count))
}

// existingPod runs on n-1. The fields in metadata and spec each end in a comma.
type existingPod struct{ name, app, cpu, metadata, spec string }

func (p existingPod) yaml() string {
	const format = "---\n{apiVersion: v1, kind: Pod, metadata: {%s name: %s, namespace: default, labels: {app: %s}}, " +
		"spec: {%s nodeName: n-1, containers: [{name: c, resources: {requests: {cpu: %s}}}]}}\n"
	return fmt.Sprintf(format, p.metadata, p.name, p.app, p.spec, p.cpu)
}

// oldPod writes an existing pod that has nothing to do with the unit.
func oldPod(cpu, metadata, spec string) string {
	return existingPod{name: "old", app: "old", cpu: cpu, metadata: metadata, spec: spec}.yaml()
}

func deployment(name, cpu string, replicas int, pod string) string {
	spec := fmt.Sprintf("replicas: %d, strategy: {type: Recreate},", replicas)
	return fixture.Workload("Deployment", name, cpu, spec, pod)
}

func daemonSet(name, cpu, pod string) string {
	return fixture.Workload("DaemonSet", name, cpu, "", pod)
}

// perNode writes required podAffinity or podAntiAffinity on the hostname, for the inside of affinity.
func perNode(kind, selector string) string {
	const format = "%s: {%s: [{topologyKey: %s, labelSelector: {%s}}]}"
	return fmt.Sprintf(format, kind, podspec.RequiredKey, hostname, selector)
}

func affinity(parts ...string) string { return "affinity: {" + strings.Join(parts, ", ") + "}," }

// beside requires a node that has a pod with these labels.
func beside(labels string) string {
	return affinity(perNode("podAffinity", "matchLabels: {"+labels+"}"))
}

// on requires one of these nodes.
func on(names string) string {
	term := "{matchExpressions: [{key: " + hostname + ", operator: In, values: [" + names + "]}]}"
	return affinity("nodeAffinity: {" + podspec.RequiredKey + ": {nodeSelectorTerms: [" + term + "]}}")
}

func quota(pods int) string {
	const format = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: %d}}}\n"
	return fmt.Sprintf(format, pods)
}

// verdict is a fault on apply, with its workloads by name.
type verdict struct {
	Workload string
	Severity finding.Severity
	Reasons  []Reason
	Size     int
	Rivals   string
}

func verdictOf(f Fault) verdict {
	v := verdict{Workload: f.Workload.Ref.Name, Severity: f.Severity, Size: f.Size}
	for _, cause := range f.Causes {
		v.Reasons = append(v.Reasons, cause.Reason)
	}
	var rivals []string
	for _, rival := range f.Rivals {
		rivals = append(rivals, rival.Ref.Name)
	}
	slices.Sort(rivals)
	v.Rivals = strings.Join(rivals, " ")
	return v
}

func certain(workload string, size int, rivals string, reasons ...Reason) []verdict {
	return []verdict{{Workload: workload, Severity: finding.Error, Reasons: reasons, Size: size, Rivals: rivals}}
}

func warning(workload string, size int, reasons ...Reason) []verdict {
	return []verdict{{Workload: workload, Severity: finding.Warning, Reasons: reasons, Size: size}}
}

type applyCase struct {
	manifests, nodes string
	want             []verdict
}

// checkApply compares the pods that are Pending or refused on apply.
func checkApply(t *testing.T, cases map[string]applyCase) {
	t.Helper()
	for name, test := range cases {
		var got []verdict
		for _, f := range analyseCluster(fixture.Cluster(t, test.manifests, test.nodes), Options{}).Faults {
			if f.Event.Kind == scenario.Applied && (f.Effect == Pending || f.Effect == Refused) {
				got = append(got, verdictOf(f))
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: want (-) and got (+):\n%s", name, diff)
		}
	}
}
