package poolchange

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// Harm is a finding that a pool's change causes.
type Harm struct {
	finding.Finding
	Pool *Change
}

// Transitions plays what happens to the base's pods between a pool's old nodes and its new ones.
func Transitions(changes []*Change, before Side) (harms []Harm) {
	isAdded := func(c *Change) bool { return c.before == nil }
	for _, c := range changes {
		if !c.replacesNodes() || !c.before.isDeclared {
			continue
		}
		// Nothing makes Terraform create a pool of another name before it deletes the old one.
		isRenamed := c.after == nil && slices.Contains(c.before.deletedFirstFor, manifest.PoolName) &&
			slices.ContainsFunc(changes, isAdded)
		if c.isDeletedFirst() || isRenamed {
			harms = append(harms, c.harmsOfDeleting(before)...)
		} else {
			harms = append(harms, c.harmsOfDraining(before)...)
		}
	}
	return harms
}

func (c *Change) harmsOfDeleting(before Side) (harms []Harm) {
	ran := runningPods(before.simulate(""))
	without := before.simulate(scenario.Event{Kind: scenario.RemovePool, Target: c.Name}.String())
	left := runningPods(without)
	for _, w := range without.Workloads {
		ref := ownerOf(w)
		isDown := ran[ref] > 0 && left[ref] == 0 && ref.Kind != "DaemonSet"
		if !isDown && !w.QuorumLost {
			continue
		}
		loses := "has no running pod"
		if !isDown {
			loses = "loses its quorum"
		}
		message := fmt.Sprintf("%s %s until the new nodes are up, as Terraform deletes the old pool first", ref, loses)
		const remedy = "add the new pool under another name first, or set create_before_destroy with a name prefix"
		harm := finding.Finding{Rule: "outage-leaves-pending", Message: message, Remedy: remedy}
		harms = c.addHarm(harms, before, ref, harm)
	}
	return harms
}

func (c *Change) harmsOfDraining(before Side) (harms []Harm) {
	for _, w := range before.simulate(scenario.Event{Kind: scenario.UpgradePool, Target: c.Name}.String()).Workloads {
		if w.Undrained {
			message := fmt.Sprintf("the old nodes cannot be drained of %s: %s", ownerOf(w), w.Blocked)
			const remedy = "let the budget allow an eviction before the pool changes"
			harm := finding.Finding{Rule: "drain-stalls", Message: message, Remedy: remedy}
			harms = c.addHarm(harms, before, ownerOf(w), harm)
		}
	}
	return harms
}

// DisplacedPods finds the pods of a dump that lose their node, and find no other.
func DisplacedPods(changes []*Change, before, after Side) (harms []Harm) {
	if !slices.ContainsFunc(after.Inventory.Pods(), isWithoutNode) {
		return nil
	}
	// The NodePools may be among the manifests.
	before.Unit = liveUnit(before.Unit)
	after.Unit = liveUnit(after.Unit)
	was := before.simulate("")
	waited := map[finding.Object]int{}
	for _, w := range was.Workloads {
		waited[ownerOf(w)] += w.Pending
	}
	for _, w := range after.simulate("").Workloads {
		if ref := ownerOf(w); w.Pending > waited[ref] {
			pods := text.Count(w.Pending-waited[ref], "running pod")
			harms = culprit(changes, was, ref, "").addHarm(harms, after, ref, finding.Finding{
				Rule:      "pod-unschedulable",
				Message:   fmt.Sprintf("%s of %s may find no other node", pods, ref),
				Remedy:    "leave room for the pods that run there",
				Scheduler: w.Message,
				Size:      w.Pending - waited[ref],
			})
		}
	}
	return harms
}

func isWithoutNode(object *manifest.Object) bool {
	pod, isPod := object.Value.(*corev1.Pod)
	return isPod && pod.Spec.NodeName == ""
}

func liveUnit(unit *manifest.Unit) *manifest.Unit {
	live := manifest.NewUnit(unit.Name())
	live.Shared = nodePools(unit)
	live.Live = true
	return live
}

// addHarm keeps one for each workload. A simulation shows only what can happen, so it is a warning.
func (c *Change) addHarm(harms []Harm, side Side, workload finding.Object, f finding.Finding) []Harm {
	if slices.ContainsFunc(harms, func(other Harm) bool { return other.Object == workload }) {
		return harms
	}
	f.Severity = finding.Warning
	f.Scenario = string(scenario.Change)
	f.Unit = side.Unit.Name()
	f.Object = workload
	for _, object := range side.Unit.Objects {
		if object.Ref == workload {
			f.Location = source.Location{Path: object.Origin.File()}
		}
	}
	return append(harms, Harm{Finding: f, Pool: c})
}

func ownerOf(w outcome.Workload) finding.Object { return cmp.Or(w.Owner, w.Object) }

func runningPods(c outcome.Cluster) map[finding.Object]int {
	running := map[finding.Object]int{}
	for _, w := range c.Workloads {
		running[ownerOf(w)] += w.Running
	}
	return running
}
