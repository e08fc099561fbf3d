package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const (
	hostname = "kubernetes.io/hostname"
	critical = "priorityClassName: system-node-critical,"
	byJob    = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: report, uid: u, controller: true}],"
	bySet    = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: legacy, uid: u, controller: true}],"
)

func nodes(count int) string {
	return fixture.Pools(fmt.Sprintf("name: n, count: %d, allocatable: {cpu: 4, memory: 8Gi}", count))
}

func resident(name, app, cpu, metadata, spec string) string {
	return fmt.Sprintf(
		"---\n{apiVersion: v1, kind: Pod, metadata: {%s name: %s, namespace: default, labels: {app: %s}}, "+
			"spec: {%s nodeName: n-1, containers: [{name: c, resources: {requests: {cpu: %s}}}]}}\n",
		metadata,
		name,
		app,
		spec,
		cpu,
	)
}

func deployment(name, cpu string, replicas int, pod string) string {
	return fixture.Workload(
		"Deployment",
		name,
		cpu,
		fmt.Sprintf("replicas: %d, strategy: {type: Recreate},", replicas),
		pod,
	)
}

func beside(labels string) string {
	return "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + hostname + ", labelSelector: {matchLabels: {" + labels + "}}}]}},"
}

func on(names string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: " + hostname + ", operator: In, values: [" + names + "]}]}]}}},"
}

func quota(pods int) string {
	return fmt.Sprintf(
		"---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: %d}}}\n",
		pods,
	)
}

// verdict is a fault at apply, with workloads by name.
type verdict struct {
	Workload string
	Severity finding.Severity
	Reasons  []Reason
	Size     int
	Rivals   string
}

func certain(workload string, size int, rivals string, reasons ...Reason) []verdict {
	return []verdict{{workload, finding.Error, reasons, size, rivals}}
}

func seen(workload string, size int, reasons ...Reason) []verdict {
	return []verdict{{workload, finding.Warning, reasons, size, ""}}
}

type scene struct {
	manifests, nodes string
	want             []verdict
}

func checkScenes(t *testing.T, scenes map[string]scene) {
	t.Helper()
	for name, s := range scenes {
		var got []verdict
		for _, f := range analyseCluster(fixture.Cluster(t, s.manifests, s.nodes), Options{}).Faults {
			if f.Event.Kind != scenario.Applied || f.Effect != Pending && f.Effect != Refused {
				continue
			}
			v := verdict{Workload: f.Workload.Ref.Name, Severity: f.Severity, Size: f.Size}
			for _, cause := range f.Causes {
				v.Reasons = append(v.Reasons, cause.Reason)
			}
			var rivals []string
			for _, rival := range f.Rivals {
				rivals = append(rivals, rival.Ref.Name)
			}
			v.Rivals = strings.Join(slices.Sorted(slices.Values(rivals)), " ")
			got = append(got, v)
		}
		if diff := cmp.Diff(s.want, got); diff != "" {
			t.Errorf("%s: want (-) and got (+):\n%s", name, diff)
		}
	}
}

func TestACertainCauseOutranksAnUncertainOne(t *testing.T) {
	apart := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + hostname + ", labelSelector: {matchLabels: {app: web}}}]}, " +
		strings.TrimPrefix(
			beside("app: cache"),
			"affinity: {",
		)
	checkScenes(t, map[string]scene{
		"a missing partner alone": {
			deployment("web", "1", 2, beside("app: cache")),
			nodes(3),
			seen("web", 2, NoPartner),
		},
		"and a size": {
			deployment("web", "9", 2, beside("app: cache")),
			nodes(3),
			certain("web", 2, "", TooLarge, NoPartner),
		},
		"and too few nodes": {
			deployment("web", "1", 5, apart),
			nodes(3),
			certain("web", 2, "", OwnAntiAffinity, NoPartner),
		},
		"a DaemonSet that is starved on one node and too large for another": {
			fixture.Workload("DaemonSet", "agent", "2", "", ""),
			fixture.Pools(
				"name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}",
				"name: small, count: 1, allocatable: {cpu: 1, memory: 8Gi}",
			) + resident(
				"old",
				"old",
				"3",
				"",
				"",
			),
			certain("agent", 1, "", TooLarge),
		},
	})
}

func TestOnlyPodsThatStayProveALackOfRoom(t *testing.T) {
	web := deployment("web", "2", 1, "")
	with := func(metadata, spec string) string { return nodes(1) + resident("old", "old", "3", metadata, spec) }
	checkScenes(t, map[string]scene{
		"one that stays":      {web, with("", ""), certain("web", 1, "", NoRoom)},
		"a Job's":             {web, with(byJob, ""), seen("web", 1, NoRoom)},
		"one that runs once":  {web, with("", "restartPolicy: Never,"), seen("web", 1, NoRoom)},
		"one with a deadline": {web, with("", "activeDeadlineSeconds: 600,"), seen("web", 1, NoRoom)},
		"a Terminating one":   {web, with(`deletionTimestamp: "2026-01-01T00:00:00Z",`, ""), nil},
		"one that a taint evicts": {
			deployment("web", "2", 1, "tolerations: [{operator: Exists}],"),
			fixture.Pools(
				`name: n, count: 1, taints: ["a:NoExecute"], allocatable: {cpu: 4, memory: 8Gi}`,
			) + resident(
				"old",
				"old",
				"3",
				"",
				"",
			),
			seen("web", 1, NoRoom),
		},
		"a DaemonSet's": {
			fixture.Workload("DaemonSet", "agent", "3", "", "") + web,
			nodes(1),
			certain("web", 1, "", TooLarge),
		},
		"one of two DaemonSets that do not both fit": {
			fixture.Workload(
				"DaemonSet",
				"agent",
				"3",
				"",
				"",
			) + fixture.Workload(
				"DaemonSet",
				"logs",
				"1500m",
				"",
				"",
			) + web,
			nodes(1),
			slices.Concat(seen("logs", 1, NoRoom), seen("web", 1, TooLarge)),
		},
		"a DaemonSet that follows a partner": {
			fixture.Workload(
				"DaemonSet",
				"agent",
				"2",
				"",
				beside("app: cache"),
			) + deployment(
				"cache",
				"100m",
				1,
				"",
			) + deployment(
				"web",
				"3",
				1,
				on("n-1"),
			),
			nodes(2),
			slices.Concat(seen("agent", 1, PartnerElsewhere), seen("web", 1, TooLarge)),
		},
		"a paused Deployment": {fixture.Workload("Deployment", "api", "3", "paused: true,", "") + web, nodes(1), nil},
	})
}

func TestAdoptedPodsCountOnce(t *testing.T) {
	with := func(name, metadata string) string { return nodes(1) + resident(name, "db", "3", metadata, "") }
	db := func(kind, cpu string) string { return fixture.Workload(kind, "db", cpu, "", "") }
	const orphanedSet = "---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: legacy, namespace: default}}\n"
	checkScenes(t, map[string]scene{
		"by a StatefulSet": {db("StatefulSet", "3"), with("db-0", ""), nil},
		"but not under another name": {
			db("StatefulSet", "3"),
			with("db-old", ""),
			certain("db", 1, "", NoRoom),
		},
		"nor from another owner": {
			db("StatefulSet", "3"),
			with("db-0", bySet),
			certain("db", 1, "", NoRoom),
		},
		"by a DaemonSet":                       {db("DaemonSet", "3"), with("any", ""), nil},
		"by a ReplicaSet":                      {db("ReplicaSet", "3"), with("any", ""), nil},
		"which keeps it whatever its template": {db("ReplicaSet", "9"), with("any", ""), seen("db", 1, TooLarge)},
		"by a Deployment, with its ReplicaSet": {db("Deployment", "3"), with("any", bySet) + orphanedSet, nil},
		"perhaps, if that is not listed":       {db("Deployment", "3"), with("any", bySet), seen("db", 1, NoRoom)},
		"but never a bare pod":                 {db("Deployment", "3"), with("any", ""), certain("db", 1, "", NoRoom)},
	})
}

func TestACertainLossNamesItsRivals(t *testing.T) {
	three := func(cpu, pod string) string {
		return deployment("api", cpu, 1, "") + deployment("db", cpu, 1, pod) + deployment("web", cpu, 1, "")
	}
	checkScenes(t, map[string]scene{
		"more than the nodes have": {three("3", ""), nodes(2), certain("web", 1, "api db", Oversubscribed)},
		"with the loser pinned":    {three("3", on("n-1")), nodes(2), certain("db", 1, "api web", Oversubscribed)},
		"less, but in large parts": {three("2500m", ""), nodes(2), certain("web", 1, "api db", Oversubscribed)},
		"on overlapping nodes": {
			deployment("api", "3", 2, on("n-1, n-2")) + deployment("web", "3", 2, on("n-2, n-3")),
			nodes(4),
			certain("web", 1, "api", Oversubscribed),
		},
		"but not where another order fits": {
			deployment("api", "3", 1, "") + deployment("db", "3", 1, on("n-1")),
			nodes(2),
			seen("db", 1, NoRoom),
		},
		"nor with a Job": {
			deployment("api", "3", 1, "") + fixture.Workload("Job", "once", "3", "", ""),
			nodes(1),
			seen("once", 1, NoRoom),
		},
		"a quota that one exceeds": {
			quota(2) + deployment("web", "1", 3, ""),
			"",
			certain("web", 1, "", OverQuota),
		},
		"a quota that two exceed": {
			quota(3) + deployment("api", "1", 2, "") + deployment("web", "1", 2, ""),
			"",
			certain("web", 1, "api", OverQuota),
		},
		"a quota that a Job's pod frees": {
			quota(1) + deployment("web", "1", 1, ""),
			nodes(1) + resident("old", "old", "1", byJob, ""),
			seen("web", 1, OverQuota),
		},
		"a quota that a DaemonSet frees": {
			quota(2) + fixture.Workload("DaemonSet", "agent", "1", "", critical) + deployment("web", "1", 1, ""),
			nodes(1) + resident("old", "old", "4", "", ""),
			nil,
		},
		"a port that two DaemonSets want": {
			strings.ReplaceAll(
				fixture.Workload("DaemonSet", "a", "1", "", "")+fixture.Workload("DaemonSet", "b", "1", "", ""),
				"image: c,",
				"image: c, ports: [{containerPort: 80, hostPort: 80}],",
			),
			nodes(2),
			certain("b", 2, "a", DaemonPort),
		},
	})
}

func TestAffinityBoundsKnowWhatControllersAdd(t *testing.T) {
	listed := nodes(2) + resident("old", "old", "100m", "", "")
	cycle := func(pod string) string {
		return deployment("api", "1", 1, pod+beside("app: web")) + deployment("web", "1", 1, beside("app: api"))
	}
	someOrdinals := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + hostname +
		`, labelSelector: {matchExpressions: [{key: apps.kubernetes.io/pod-index, operator: In, values: ["0", "1"]}]}}]}},`
	indexed := fixture.Workload("Job", "train", "100m", "completionMode: Indexed, completions: 9, parallelism: 2,", "")
	index := func(n string) string {
		return deployment("web", "1", 1, beside(`batch.kubernetes.io/job-completion-index: "`+n+`"`))
	}
	checkScenes(t, map[string]scene{
		"no partner in a listed cluster": {
			deployment("web", "1", 1, beside("app: cache")),
			listed,
			certain("web", 1, "", NoPartner),
		},
		"but for one that is leaving": {
			deployment("web", "1", 1, beside("app: cache")),
			listed + resident(
				"going",
				"cache",
				"100m",
				`deletionTimestamp: "2026-01-01T00:00:00Z",`,
				"",
			),
			seen("web", 1, NoPartner),
		},
		"a cycle":                   {cycle(""), nodes(2), certain("api", 1, "", PartnerWaits)},
		"that a named node breaks":  {cycle("nodeName: n-1,"), nodes(2), nil},
		"an index that runs":        {indexed + index("1"), listed, nil},
		"an index that comes later": {indexed + index("7"), listed, seen("web", 1, NoPartner)},
		"only some ordinals avoided": {
			fixture.Workload("StatefulSet", "db", "100m", "replicas: 4,", someOrdinals),
			nodes(2),
			seen("db", 1, OwnAntiAffinity),
		},
		"pods that name their node": {
			deployment("web", "1", 3, "nodeName: n-1,"+fixture.Apart("web", hostname)),
			nodes(2),
			nil,
		},
	})
}
