package cluster

import (
	"math"

	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// QuotaUse is how much of each of Cluster.QuotaLimits is taken.
type QuotaUse []int64

// Room returns how many more such pods the quotas admit, and the charge that
// runs out first, which is nil when none ever does.
func (u QuotaUse) Room(pod *Pod) (int, *quotas.Charge) {
	room := resources.Boundless
	var tightest *quotas.Charge
	for i, charge := range pod.Charges {
		if charge.Amount <= 0 {
			continue
		}
		left := max(charge.Limit.Hard-u[charge.Limit.Index], 0)
		if fits := left / charge.Amount; fits < room {
			room = fits
			tightest = &pod.Charges[i]
		}
	}
	return int(min(room, math.MaxInt)), tightest
}

// Take charges a number of pods, and stops short of overflowing.
func (u QuotaUse) Take(pod *Pod, count int) {
	for _, charge := range pod.Charges {
		i := charge.Limit.Index
		u[i] = min(u[i]+resources.Times(charge.Amount, count), math.MaxInt64/2)
	}
}
