package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var daemonSetMissesPool = rule{
	id:             "daemonset-misses-pool",
	summary:        "A DaemonSet that is meant for every node does not tolerate the taint of a pool.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A DaemonSet makes no pod for a node whose taint it does not tolerate. Nothing is Pending and its status looks
		complete, so a new dedicated pool can run for weeks without its log shipper or its metrics agent.

		A DaemonSet is taken to be meant for every node if it selects them by no more than their operating system,
		architecture or compute type. The finding is a warning if the change brings it about, or if the DaemonSet is
		a network plugin, or the node plugin of a storage driver whose volumes those workloads mount, since their pods
		then never start. Otherwise it is a note. To leave a pool out on purpose, say so in the node affinity.`,
	example: example{
		inventory: threeNodes + `
  - {name: search, count: 1, allocatable: {cpu: 4, memory: 16Gi}, labels: {pool: search}, taints: [search:NoSchedule]}`,
		documents: documents{
			app{pod: "nodeSelector: {pool: search}\ntolerations: [{key: search, operator: Exists}]"},
			app{kind: "DaemonSet", name: "logs", pod: "tolerations: [{operator: Exists, effect: NoSchedule}] #+"},
		},
	},
	check: checkMissedPools,
}

// missedPool is a pool that keeps a DaemonSet off, and the workloads that run there.
type missedPool struct {
	name      string
	taint     corev1.Taint
	workloads []*cluster.Workload
}

func checkMissedPools(p *pass) {
	var guests map[*cluster.Node][]*cluster.Workload
	for _, w := range p.Accepted() {
		// One that runs nowhere is reported by taint-not-tolerated.
		if w.Controller != cluster.DaemonSet || !isMeantForEveryNode(w) || len(p.analysis.Eligible(w)) == 0 {
			continue
		}
		if guests == nil {
			guests = p.analysis.WorkloadsOnTaintedNodes()
		}
		if missed := missedPools(p, w, guests); len(missed) > 0 {
			reportMissedPools(p, w, missed)
		}
	}
}

// platformLabels tell where a program can run, and not where it is wanted.
var platformLabels = []string{
	corev1.LabelOSStable, corev1.LabelArchStable, selectors.BetaOSKey, selectors.BetaArchKey, kube.ComputeType,
}

func isMeantForEveryNode(w *cluster.Workload) bool {
	isOfPlatform := func(key string) bool { return slices.Contains(platformLabels, key) }
	if w.Pod.Spec.NodeName != "" || !lists.All(slices.Collect(maps.Keys(w.Pod.Spec.NodeSelector)), isOfPlatform) {
		return false
	}
	// A requirement that only leaves some nodes out still means all the others.
	isBroad := func(r corev1.NodeSelectorRequirement) bool {
		return isOfPlatform(r.Key) || r.Operator == corev1.NodeSelectorOpNotIn ||
			r.Operator == corev1.NodeSelectorOpDoesNotExist
	}
	required := podspec.RequiredNodeAffinity(w.Pod.Spec)
	return required == nil || slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) == 0 && lists.All(term.MatchExpressions, isBroad)
	})
}

func missedPools(p *pass, w *cluster.Workload, guests map[*cluster.Node][]*cluster.Workload) (missed []missedPool) {
	byName := func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) }
	for _, node := range slices.SortedFunc(maps.Keys(guests), byName) {
		taint := w.Pod.Untolerated(node.LastingTaints())
		if taint == nil || node.RunsControlPlane() || node.Fargate() || !p.analysis.Selects(w, node) {
			continue
		}
		i := slices.IndexFunc(missed, func(pool missedPool) bool { return pool.name == node.Pool.Name })
		if i < 0 {
			i = len(missed)
			missed = append(missed, missedPool{name: node.Pool.Name, taint: *taint})
		}
		missed[i].workloads = lists.Union(missed[i].workloads, guests[node])
	}
	return missed
}

func reportMissedPools(p *pass, w *cluster.Workload, missed []missedPool) {
	var names, taints []string
	var workloads []*cluster.Workload
	for _, pool := range missed {
		names = append(names, pool.name)
		taints = append(taints, pool.taint.ToString())
		workloads = lists.Union(workloads, pool.workloads)
	}
	taints = lists.Union(taints)
	d := draft{severity: finding.Note, at: inPod(w, source.Field{"tolerations"}, "")}
	outcome := "without it"
	if needing, need := dependentsOf(p, w, workloads); len(needing) > 0 {
		d.severity = finding.Warning
		workloads = needing
		outcome = "and cannot start without " + need
	}
	const mostNamed = 3
	// The workloads that a pool is set aside for are often those of other units.
	guests := "any pod runs"
	if len(workloads) > 0 {
		guests = text.Some(workloadNames(workloads), mostNamed) + " " + text.Plural(len(workloads), "runs", "run")
	}
	d.message = fmt.Sprintf("%s is meant for every node, but does not tolerate %s of %s %s, where %s %s",
		w.Ref, text.Some(taints, mostNamed), text.Plural(len(names), "pool", "pools"), text.Some(names, mostNamed),
		guests, outcome)
	d.remedy = "add a toleration with operator: Exists, or leave the pool out with a node affinity if that is meant"
	f := p.finish(d)
	f.Size = len(missed) // So a change that makes it miss one more pool is seen to be worse.
	f.WarnsIfNew = len(workloads) > 0
	p.reported = append(p.reported, f)
}

// dependentsOf picks the workloads whose pods need the DaemonSet on their node, and says as what.
func dependentsOf(p *pass, daemonSet *cluster.Workload, workloads []*cluster.Workload) ([]*cluster.Workload, string) {
	var paths []string
	for _, volume := range daemonSet.Template.Spec.Volumes {
		if volume.HostPath != nil {
			paths = append(paths, volume.HostPath.Path+"/")
		}
	}
	mounts := func(part string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, part) })
	}
	if mounts("/cni/net.d/") {
		return lists.Filter(
			workloads,
			func(w *cluster.Workload) bool { return !w.Pod.Spec.HostNetwork },
		), "its network plugin"
	}
	if !mounts("/plugins_registry/") {
		return nil, ""
	}
	// A node plugin has its socket in a folder that is named after the driver, or else comes with its CSIDriver.
	isServed := func(driver string) bool {
		isItsDriver := func(o *manifest.Object) bool {
			return o.Ref.Kind == "CSIDriver" && o.Ref.Name == driver && o.ChartFolder() == daemonSet.ChartFolder()
		}
		return mounts("/plugins/"+driver+"/") ||
			daemonSet.ChartFolder() != "/" && slices.ContainsFunc(p.Objects, isItsDriver)
	}
	needsIt := func(w *cluster.Workload) bool { return slices.ContainsFunc(storageDriversOf(p, w), isServed) }
	return lists.Filter(workloads, needsIt), "its storage plugin"
}

func storageDriversOf(p *pass, w *cluster.Workload) (drivers []string) {
	for _, mount := range p.Storage.Mounts(w, w.Pod, w.Ordinal(0)) {
		drivers = append(drivers, mount.CSIDriver())
	}
	for _, volume := range w.Pod.Spec.Volumes {
		if volume.CSI != nil {
			drivers = append(drivers, volume.CSI.Driver)
		}
	}
	return lists.Without(drivers, "")
}
