package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestACertainCauseOutranksAnUncertainOne(t *testing.T) {
	apartAndBesideCache := affinity(
		perNode("podAntiAffinity", "matchLabels: {app: web}"),
		perNode("podAffinity", "matchLabels: {app: cache}"),
	)
	largeAndSmall := fixture.Pools(
		"name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}",
		"name: small, count: 1, allocatable: {cpu: 1, memory: 8Gi}",
	)
	checkApply(t, map[string]applyCase{
		"a missing partner alone": {
			manifests: deployment("web", "1", 2, beside("app: cache")),
			nodes:     nodes(3),
			want:      warning("web", 2, NoPartner),
		},
		"a missing partner and too large a pod": {
			manifests: deployment("web", "9", 2, beside("app: cache")),
			nodes:     nodes(3),
			want:      certain("web", 2, "", TooLarge, NoPartner),
		},
		"a missing partner and too few nodes": {
			manifests: deployment("web", "1", 5, apartAndBesideCache),
			nodes:     nodes(3),
			want:      certain("web", 2, "", OwnAntiAffinity, NoPartner),
		},
		"a DaemonSet that lacks room on one node and is too large for another": {
			manifests: daemonSet("agent", "2", ""),
			nodes:     largeAndSmall + oldPod("3", "", ""),
			want:      certain("agent", 1, "", TooLarge),
		},
	})
}

func TestOnlyFixedPodsProveALackOfRoom(t *testing.T) {
	web := deployment("web", "2", 1, "")
	taintedNode := fixture.Pools(`name: n, count: 1, taints: ["a:NoExecute"], allocatable: {cpu: 4, memory: 8Gi}`)
	cache := deployment("cache", "100m", 1, "")
	checkApply(t, map[string]applyCase{
		"a pod that stays": {
			manifests: web,
			nodes:     nodes(1) + oldPod("3", "", ""),
			want:      certain("web", 1, "", NoRoom),
		},
		"a Job's pod": {
			manifests: web,
			nodes:     nodes(1) + oldPod("3", ownedByJob, ""),
			want:      warning("web", 1, NoRoom),
		},
		"a pod that runs once": {
			manifests: web,
			nodes:     nodes(1) + oldPod("3", "", "restartPolicy: Never,"),
			want:      warning("web", 1, NoRoom),
		},
		"a pod with a deadline": {
			manifests: web,
			nodes:     nodes(1) + oldPod("3", "", "activeDeadlineSeconds: 600,"),
			want:      warning("web", 1, NoRoom),
		},
		"a Terminating pod": {
			manifests: web,
			nodes:     nodes(1) + oldPod("3", terminating, ""),
		},
		"a pod that a taint evicts": {
			manifests: deployment("web", "2", 1, "tolerations: [{operator: Exists}],"),
			nodes:     taintedNode + oldPod("3", "", ""),
			want:      warning("web", 1, NoRoom),
		},
		"a DaemonSet's pod": {
			manifests: daemonSet("agent", "3", "") + web,
			nodes:     nodes(1),
			want:      certain("web", 1, "", TooLarge),
		},
		"one of two DaemonSets that do not both fit": {
			manifests: daemonSet("agent", "3", "") + daemonSet("logs", "1500m", "") + web,
			nodes:     nodes(1),
			want:      slices.Concat(warning("logs", 1, NoRoom), warning("web", 1, TooLarge)),
		},
		"a DaemonSet that follows a partner": {
			manifests: daemonSet("agent", "2", beside("app: cache")) + cache + deployment("web", "3", 1, on("n-1")),
			nodes:     nodes(2),
			want:      slices.Concat(warning("agent", 1, PartnerElsewhere), warning("web", 1, TooLarge)),
		},
		"a paused Deployment": {
			manifests: fixture.Workload("Deployment", "api", "3", "paused: true,", "") + web,
			nodes:     nodes(1),
		},
	})
}

func TestAdoptedPodsCountOnce(t *testing.T) {
	db := func(kind, cpu string) string { return fixture.Workload(kind, "db", cpu, "", "") }
	nodeWithPod := func(name, metadata string) string {
		return nodes(1) + existingPod{name: name, app: "db", cpu: "3", metadata: metadata}.yaml()
	}
	const orphanedSet = "---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: legacy, namespace: default}}\n"
	checkApply(t, map[string]applyCase{
		"a StatefulSet adopts its ordinal": {
			manifests: db("StatefulSet", "3"),
			nodes:     nodeWithPod("db-0", ""),
		},
		"a StatefulSet leaves a pod of another name": {
			manifests: db("StatefulSet", "3"),
			nodes:     nodeWithPod("db-old", ""),
			want:      certain("db", 1, "", NoRoom),
		},
		"a StatefulSet leaves a pod of another owner": {
			manifests: db("StatefulSet", "3"),
			nodes:     nodeWithPod("db-0", ownedByReplicaSet),
			want:      certain("db", 1, "", NoRoom),
		},
		"a DaemonSet adopts any pod": {
			manifests: db("DaemonSet", "3"),
			nodes:     nodeWithPod("any", ""),
		},
		"a ReplicaSet adopts any pod": {
			manifests: db("ReplicaSet", "3"),
			nodes:     nodeWithPod("any", ""),
		},
		"a ReplicaSet keeps the pod whatever its template": {
			manifests: db("ReplicaSet", "9"),
			nodes:     nodeWithPod("any", ""),
			want:      warning("db", 1, TooLarge),
		},
		"a Deployment adopts an orphaned ReplicaSet": {
			manifests: db("Deployment", "3"),
			nodes:     nodeWithPod("any", ownedByReplicaSet) + orphanedSet,
		},
		"a Deployment may adopt a ReplicaSet that is not listed": {
			manifests: db("Deployment", "3"),
			nodes:     nodeWithPod("any", ownedByReplicaSet),
			want:      warning("db", 1, NoRoom),
		},
		"a Deployment leaves a bare pod": {
			manifests: db("Deployment", "3"),
			nodes:     nodeWithPod("any", ""),
			want:      certain("db", 1, "", NoRoom),
		},
	})
}

func TestACertainLossNamesItsRivals(t *testing.T) {
	threePods := func(cpu, dbPod string) string {
		return deployment("api", cpu, 1, "") + deployment("db", cpu, 1, dbPod) + deployment("web", cpu, 1, "")
	}
	withHostPort := func(manifest string) string {
		return strings.ReplaceAll(manifest, "image: c,", "image: c, ports: [{containerPort: 80, hostPort: 80}],")
	}
	const critical = "priorityClassName: system-node-critical,"
	checkApply(t, map[string]applyCase{
		"more than the nodes have": {
			manifests: threePods("3", ""),
			nodes:     nodes(2),
			want:      certain("web", 1, "api db", Oversubscribed),
		},
		"a loser that selects one node": {
			manifests: threePods("3", on("n-1")),
			nodes:     nodes(2),
			want:      certain("db", 1, "api web", Oversubscribed),
		},
		"less than the nodes have, but in large pods": {
			manifests: threePods("2500m", ""),
			nodes:     nodes(2),
			want:      certain("web", 1, "api db", Oversubscribed),
		},
		"overlapping sets of nodes": {
			manifests: deployment("api", "3", 2, on("n-1, n-2")) + deployment("web", "3", 2, on("n-2, n-3")),
			nodes:     nodes(4),
			want:      certain("web", 1, "api", Oversubscribed),
		},
		"pods that fit in another order": {
			manifests: deployment("api", "3", 1, "") + deployment("db", "3", 1, on("n-1")),
			nodes:     nodes(2),
			want:      warning("db", 1, NoRoom),
		},
		"a Job, which gives its room back": {
			manifests: deployment("api", "3", 1, "") + fixture.Workload("Job", "once", "3", "", ""),
			nodes:     nodes(1),
			want:      warning("once", 1, NoRoom),
		},
		"a quota that one exceeds": {
			manifests: quota(2) + deployment("web", "1", 3, ""),
			want:      certain("web", 1, "", OverQuota),
		},
		"a quota that two exceed": {
			manifests: quota(3) + deployment("api", "1", 2, "") + deployment("web", "1", 2, ""),
			want:      certain("web", 1, "api", OverQuota),
		},
		"a quota that a Job's pod frees": {
			manifests: quota(1) + deployment("web", "1", 1, ""),
			nodes:     nodes(1) + oldPod("1", ownedByJob, ""),
			want:      warning("web", 1, OverQuota),
		},
		"a quota that a DaemonSet frees": {
			manifests: quota(2) + daemonSet("agent", "1", critical) + deployment("web", "1", 1, ""),
			nodes:     nodes(1) + oldPod("4", "", ""),
		},
		"a port that two DaemonSets want": {
			manifests: withHostPort(daemonSet("a", "1", "") + daemonSet("b", "1", "")),
			nodes:     nodes(2),
			want:      certain("b", 2, "a", PortTakenByDaemonSet),
		},
	})
}

func TestAffinityBoundsKnowWhatControllersAdd(t *testing.T) {
	listedCluster := nodes(2) + oldPod("100m", "", "")
	leavingCache := existingPod{name: "going", app: "cache", cpu: "100m", metadata: terminating}.yaml()
	cycle := func(apiPod string) string {
		return deployment("api", "1", 1, apiPod+beside("app: web")) + deployment("web", "1", 1, beside("app: api"))
	}
	const firstTwo = `matchExpressions: [{key: apps.kubernetes.io/pod-index, operator: In, values: ["0", "1"]}]`
	avoidsFirstTwo := affinity(perNode("podAntiAffinity", firstTwo))
	const indexed = "completionMode: Indexed, completions: 9, parallelism: 2,"
	indexedJob := fixture.Workload("Job", "train", "100m", indexed, "")
	besideIndex := func(index string) string {
		return deployment("web", "1", 1, beside(`batch.kubernetes.io/job-completion-index: "`+index+`"`))
	}
	checkApply(t, map[string]applyCase{
		"no partner in a cluster whose pods are listed": {
			manifests: deployment("web", "1", 1, beside("app: cache")),
			nodes:     listedCluster,
			want:      certain("web", 1, "", NoPartner),
		},
		"no partner but one that is leaving": {
			manifests: deployment("web", "1", 1, beside("app: cache")),
			nodes:     listedCluster + leavingCache,
			want:      warning("web", 1, NoPartner),
		},
		"a cycle": {
			manifests: cycle(""),
			nodes:     nodes(2),
			want:      certain("api", 1, "", PartnerWaits),
		},
		"a cycle that a named node breaks": {
			manifests: cycle("nodeName: n-1,"),
			nodes:     nodes(2),
		},
		"an index that runs": {
			manifests: indexedJob + besideIndex("1"),
			nodes:     listedCluster,
		},
		"an index that comes later": {
			manifests: indexedJob + besideIndex("7"),
			nodes:     listedCluster,
			want:      warning("web", 1, NoPartner),
		},
		"only some ordinals avoided": {
			manifests: fixture.Workload("StatefulSet", "db", "100m", "replicas: 4,", avoidsFirstTwo),
			nodes:     nodes(2),
			want:      warning("db", 1, OwnAntiAffinity),
		},
		"pods that name their node": {
			manifests: deployment("web", "1", 3, "nodeName: n-1,"+fixture.Apart("web", hostname)),
			nodes:     nodes(2),
		},
	})
}
