package scheduler

import (
	"cmp"
	"math"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// room is an amount of CPU and memory, the two resources that the indexes keep.
type room struct{ cpu, memory int64 }

func roomOf(r *resources.List) room { return room{r.CPU, r.Memory} }

// needOf is what a pod takes from the room that is free. A pod fits whatever is
// left of a resource that it does not request, so that need is far below zero.
func needOf(requests *resources.List) room {
	const none = math.MinInt64 / 2
	return room{cmp.Or(requests.CPU, none), cmp.Or(requests.Memory, none)}
}

func (r room) plus(other room) room { return room{r.cpu + other.cpu, r.memory + other.memory} }

func (r room) minus(other room) room { return room{r.cpu - other.cpu, r.memory - other.memory} }

func (r room) times(factor int) room { return room{r.cpu * int64(factor), r.memory * int64(factor)} }

// suffices reports whether neither amount is negative. One test of both sign bits spares the innermost loops a branch.
func (r room) suffices() bool { return r.cpu|r.memory >= 0 }
