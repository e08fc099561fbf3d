package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// instance is a plugin with the hooks of one scheduler.
type instance struct {
	*plugin
	hooks
	// index is its place in the table.
	index int
}

// pluginSet has a scheduler's plugins, sorted by what they do.
type pluginSet struct {
	all, gatekeepers, filters, reservers []*instance
	// scorers has the weightiest first.
	scorers []*instance
	// unresolvable are the reasons that preemption does not try to remove.
	unresolvable Reason
}

func newPluginSet(s *Scheduler) (set pluginSet) {
	for index, p := range plugins {
		set.all = append(set.all, &instance{plugin: p, hooks: p.newHooks(s), index: index})
		for _, info := range p.reasons {
			if info.unresolvable {
				set.unresolvable |= info.reason
			}
		}
	}
	set.gatekeepers = lists.Filter(set.all, func(p *instance) bool { return p.preEnqueue != nil })
	set.filters = lists.Filter(set.all, func(p *instance) bool { return p.filter != nil })
	set.reservers = lists.Filter(set.all, func(p *instance) bool {
		return p.enqueue != nil || p.reserve != nil || p.unreserve != nil
	})
	set.scorers = lists.Filter(set.all, func(p *instance) bool { return p.weight > 0 })
	slices.SortStableFunc(set.scorers, func(a, b *instance) int { return b.weight - a.weight })
	return set
}

// weightIn gives the weight of the plugin's score in a profile. The default profile is nil.
func (p *plugin) weightIn(profile *manifest.Profile) int {
	if profile != nil {
		if weight, stated := profile.Weights[p.name]; stated {
			return weight
		}
	}
	return p.weight
}

// Withheld returns why a pod never reaches the queue, or 0.
func (s *Scheduler) Withheld(pod *Pod) Reason {
	for _, p := range s.plugins.gatekeepers {
		if reason := p.preEnqueue(pod); reason != 0 {
			return reason
		}
	}
	return 0
}

func (set *pluginSet) enqueue(pod *Pod) {
	for _, p := range set.reservers {
		if p.enqueue != nil {
			p.enqueue(pod)
		}
	}
}

func (set *pluginSet) reserve(pod *Pod, node *Node) {
	for _, p := range set.reservers {
		if p.reserve != nil {
			p.reserve(pod, node)
		}
	}
}

func (set *pluginSet) unreserve(pod *Pod) {
	for _, p := range set.reservers {
		if p.unreserve != nil {
			p.unreserve(pod)
		}
	}
}

// PluginInfo says what is modelled of a plugin, for reading a scheduler's profile.
type PluginInfo struct {
	Name                string
	HasFilter, HasScore bool
	// CanBeDisabled is set if the filter can be turned off.
	CanBeDisabled bool
}

// Plugins describes the table of plugins.
func Plugins() (described []PluginInfo) {
	for _, p := range plugins {
		info := PluginInfo{Name: p.name, CanBeDisabled: p.canBeDisabled}
		info.HasFilter, info.HasScore = len(p.reasons) > 0 && p != &schedulingGates, p.weight > 0
		described = append(described, info)
	}
	return described
}

// HasUndeclaredFilter reports whether a filter applies to the pods that has not said what it
// depends on. Any other pod may then decide whether they run.
func (s *Scheduler) HasUndeclaredFilter(pod *Pod) bool {
	isUndeclared := func(p *instance) bool { return p.dependsOn == onAnything }
	if !slices.ContainsFunc(s.plugins.filters, isUndeclared) {
		return false
	}
	c := s.begin(pod)
	defer c.end()
	return slices.ContainsFunc(c.filters, isUndeclared)
}
