package report

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	settingsShown = 3
	poolSubject   = "Pool"
)

func summarizePools(pools []outcome.Change) changeSummary {
	s := changeSummary{subject: poolSubject, rows: each(pools, poolRow)}
	s.counts = countPools(pools)
	for _, pool := range pools {
		if words := headroomChange(pool.Pool); words != "" {
			s.notes = append(s.notes, "headroom of "+pool.Name+": "+words)
		}
	}
	return s
}

func poolRow(pool outcome.Change) changeRow {
	row := changeRow{kind: pool.Change, workload: pool.String()}
	switch {
	case pool.Change != outcome.Modified:
		state := cmp.Or(pool.Pool.After, pool.Pool.Before)
		nodes := cmp.Or(pool.After, pool.Before).Replicas
		row.size = joinPresent(" of ", when(nodes > 0, text.Count(nodes, "node")), state.MachineType)
		return row
	case pool.Restarts:
		row.kind = "replaced"
	default:
		row.kind = edited
	}
	row.size = text.Some(each(pool.Pool.Settings, outcome.Setting.String), settingsShown)
	if machineType := pool.Pool.After.MachineType; machineType != "" && !strings.Contains(row.size, machineType) {
		row.size += ", on " + machineType
	}
	return row
}

// headroomChange gives "21.5 → 2.1 CPU and 80Gi → 6Gi". It is empty if the pool has no known limit.
func headroomChange(pool *outcome.PoolChange) string {
	var rooms [2]outcome.Room
	for i, state := range []*outcome.PoolState{pool.Before, pool.After} {
		if state != nil && state.Headroom == nil {
			return ""
		}
		if state != nil {
			rooms[i] = *state.Headroom
		}
	}
	cpu := fromTo(cpuAmount(rooms[0].MilliCPU), cpuAmount(rooms[1].MilliCPU))
	return cpu + " CPU and " + fromTo(memoryAmount(rooms[0].MemoryBytes), memoryAmount(rooms[1].MemoryBytes))
}

func countPools(pools []outcome.Change) string { return countedAs(len(pools), "pool", "changed") }
