package poolchange

import (
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Summarize describes each change, with the room that the pool has left once the unit runs.
func Summarize(changes []*Change, before, after Side) (summaries []outcome.Change) {
	if len(changes) == 0 {
		return nil
	}
	was := before.simulate("")
	is := after.simulate("")
	for _, c := range changes {
		summary := outcome.Change{
			Object:   manifest.PoolRef(c.Name),
			Unit:     after.Unit.Name(),
			Change:   outcome.Modified,
			Restarts: c.replacesNodes(),
			Pool:     &outcome.PoolChange{Settings: c.settings()},
		}
		if c.before == nil {
			summary.Change = outcome.Added
		} else {
			summary.Before = &c.before.size
			summary.Pool.Before = c.before.state(c.Name, was)
		}
		if c.after == nil {
			summary.Change = outcome.Deleted
		} else {
			summary.After = &c.after.size
			summary.Pool.After = c.after.state(c.Name, is)
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

// settings leaves out what follows from another machine type.
func (c *Change) settings() []outcome.Setting {
	settings := []outcome.Setting{}
	for _, key := range c.keys {
		isImplied := key != manifest.PoolMachineType && c.has(manifest.PoolMachineType) &&
			c.after.lineOf(key) == c.after.lineOf(manifest.PoolMachineType)
		if !isImplied {
			settings = append(settings, c.setting(key))
		}
	}
	return settings
}

func (c *Change) setting(key string) outcome.Setting {
	setting := outcome.Setting{Key: key, Before: c.before.settings[key], After: c.after.settings[key]}
	if headOf(key) == manifest.PoolTaints {
		setting.Key = manifest.PoolTaints
	}
	return setting
}

func (p *pool) state(name string, placed outcome.Cluster) *outcome.PoolState {
	state := &outcome.PoolState{MachineType: p.settings[manifest.PoolMachineType]}
	if !p.hasLimit {
		return state
	}
	state.MaxNodes = p.maxNodes
	free := outcome.Room{
		MilliCPU:    int64(p.maxNodes) * p.size.MilliCPU,
		MemoryBytes: int64(p.maxNodes) * p.size.MemoryBytes,
	}
	for _, node := range placed.Nodes {
		if node.Pool == name {
			free.MilliCPU -= node.MilliCPU.Requested
			free.MemoryBytes -= node.MemoryBytes.Requested
		}
	}
	const tenthOfCPU = 100
	state.Headroom = &outcome.Room{
		MilliCPU:    max(free.MilliCPU, 0) / tenthOfCPU * tenthOfCPU,
		MemoryBytes: max(free.MemoryBytes, 0),
	}
	return state
}
