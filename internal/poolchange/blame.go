package poolchange

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
)

// Blame gives each finding the pool that its workload ran in, or else the likeliest one.
func Blame(changes []*Change, before Side, findings []finding.Finding) (harms []Harm) {
	if len(findings) == 0 {
		return nil
	}
	var was outcome.Cluster
	if len(changes) > 1 {
		was = before.simulate("")
	}
	for _, f := range findings {
		harms = append(harms, Harm{Finding: f, Pool: culprit(changes, was, f.Object, f.Rule)})
	}
	return harms
}

func culprit(changes []*Change, was outcome.Cluster, workload finding.Object, rule string) *Change {
	poolOf := map[string]string{}
	for _, node := range was.Nodes {
		poolOf[node.Name] = node.Pool
	}
	podsIn := map[string]int{}
	for _, w := range was.Workloads {
		for node, pods := range w.Nodes {
			if ownerOf(w) == workload {
				podsIn[poolOf[node]] += pods
			}
		}
	}
	// A pool that goes, or changes in the way that the rule is about, is likelier than one that is added.
	likelihood := func(c *Change) (points int) {
		for _, holds := range []bool{c.before != nil, c.after == nil || c.keyFor(rule) != "", podsIn[c.Name] > 0} {
			if holds {
				points++
			}
		}
		return points
	}
	return slices.MaxFunc(changes, func(a, b *Change) int {
		return cmp.Or(likelihood(a)-likelihood(b), podsIn[a.Name]-podsIn[b.Name])
	})
}

// settingsOfRule has those that a rule's findings mostly come from.
var settingsOfRule = map[string][]string{
	"taint-not-tolerated":   {manifest.PoolTaints},
	"no-matching-node":      {manifest.PoolLabels, manifest.PoolZones, "requirements"},
	"pod-too-large":         {manifest.PoolMachineType, manifest.PoolAllocatable, "requirements"},
	"disk-type-unsupported": {manifest.PoolMachineType},
	"device-unavailable":    {manifest.PoolDevices},
	"daemonset-misses-pool": {manifest.PoolTaints},
	"volume-pins-pod":       {manifest.PoolZones},
	"spread-min-domains":    {manifest.PoolZones},
	"single-failure-domain": {manifest.PoolZones, manifest.PoolCount},

	"anti-affinity-exceeds-domains": {manifest.PoolMaxCount, manifest.PoolCount, manifest.PoolZones},
}

// keyFor gives "" if none of the rule's usual settings has changed.
func (c *Change) keyFor(rule string) string {
	for _, head := range settingsOfRule[rule] {
		if i := slices.IndexFunc(c.keys, func(key string) bool { return headOf(key) == head }); i >= 0 {
			return c.keys[i]
		}
	}
	return ""
}

// cause words the edit that a rule's finding comes from, and finds its line.
func (c *Change) cause(rule string) (string, source.Location) {
	switch {
	case c.after == nil:
		return "removing pool " + c.Name, c.before.lineOf(manifest.PoolName)
	case c.before == nil:
		return "adding pool " + c.Name, c.after.lineOf(manifest.PoolName)
	}
	key := cmp.Or(c.keyFor(rule), c.keys[0])
	at := c.after.lineOf(key)
	// What follows from a machine type stands at its line.
	if c.has(manifest.PoolMachineType) && at == c.after.lineOf(manifest.PoolMachineType) {
		key = manifest.PoolMachineType
	}
	return fmt.Sprintf("the change to pool %s (%s)", c.Name, c.setting(key)), at
}

// Fold makes one finding of the harms of each pool. It has the rule and the severity of the gravest.
func Fold(harms []Harm) (folded []finding.Finding) {
	slices.SortStableFunc(harms, func(a, b Harm) int { return gravity(b.Finding) - gravity(a.Finding) })
	type poolID struct{ name, path string }
	members := map[poolID][]Harm{}
	var order []poolID
	for _, harm := range harms {
		id := poolID{harm.Pool.Name, cmp.Or(harm.Pool.after, harm.Pool.before).lineOf(manifest.PoolName).Path}
		order = append(order, id)
		members[id] = append(members[id], harm)
	}
	for _, id := range lists.Union(order) {
		folded = append(folded, fold(members[id]))
	}
	return folded
}

// gravity puts errors first, and then what lasts before what passes.
func gravity(f finding.Finding) (points int) {
	if f.Severity == finding.Error {
		points += 4
	}
	if finding.IsDeployScenario(f.Scenario) {
		points += 2
	}
	if f.Size > 0 {
		points++
	}
	return points
}

func fold(harms []Harm) finding.Finding {
	gravest := harms[0]
	cause, at := gravest.Pool.cause(gravest.Rule)
	f := finding.Finding{
		Rule:      gravest.Rule,
		Severity:  gravest.Severity,
		Remedy:    "undo the change, or " + gravest.Remedy,
		Scenario:  string(scenario.Change),
		Unit:      gravest.Unit,
		Object:    manifest.PoolRef(gravest.Pool.Name),
		Location:  at,
		Change:    finding.New,
		Scheduler: gravest.Scheduler,
	}
	if gravest.Pool.after == nil {
		f.Label = "this is the line of the base"
	}
	if gravest.Assumption != "" {
		finding.Assume(&f, gravest.Assumption)
	}

	var units []string
	isListed := map[finding.Object]bool{}
	for _, harm := range harms {
		units = lists.Union(units, []string{harm.Unit})
		if !isListed[harm.Object] {
			isListed[harm.Object] = true
			f.Size += harm.Size
			member := finding.Related{Message: harm.Message, Object: harm.Object, Location: harm.Location}
			f.Related = append(f.Related, member)
		}
	}
	f.Members = len(isListed)
	if len(units) > 1 {
		f.Units = units
	}
	f.Message = fmt.Sprintf("after %s, %s", cause, gravest.Message)
	if f.Members > 1 {
		f.Message = fmt.Sprintf("%s harms %d workloads, among them: %s", cause, f.Members, gravest.Message)
	}
	return f
}
