package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	sizeRemedy   = "pass --var-file or --var, or state the pool in the short form in a further --nodes file"
	typeRemedy   = "correct the name, or give the pool its allocatable in the short form in a further --nodes file"
	poolsAreOpen = "pools were not checked, as their size is not known"
)

// sayWhatIsOpen reports what is not known of a pool. A label that is not known is reported where a pod selects it.
func (r *reader) sayWhatIsOpen(d declaration) {
	isOpen := func(key string) bool { return slices.Contains(d.unknown, key) }
	details := cmp.Or(d.code, &infra.Details{})
	path := d.location().Path
	mayHaveNodes := d.key(manifest.PoolCount).number()+d.key(manifest.PoolMaxCount).number() > 0 ||
		isOpen(manifest.PoolMaxCount)
	isUnlisted := func(name string) bool { return machines.Named(name) == nil }

	switch unlisted := slices.IndexFunc(d.machineTypes(), isUnlisted); {
	case !mayHaveNodes || d.name() == manifest.KarpenterStandIn && isOpen(manifest.PoolName):
		return // Of Karpenter's stand-in, only the model knows whether it is needed.
	case details.Why != "":
		r.notChecked(d, "", details.Why, details.Remedy)
		return
	case isOpen(manifest.PoolMachineType) && unlisted >= 0:
		why := "the machine type " + source.Quote(d.machineTypes()[unlisted]) + " is not in schedlint's table"
		r.notChecked(d, manifest.PoolMachineType, why, typeRemedy)
	case isOpen(manifest.PoolMachineType):
		why := whyUnknown("its machine type", details, manifest.PoolMachineType)
		r.notChecked(d, manifest.PoolMachineType, why, sizeRemedy)
	case isOpen(manifest.PoolMaxCount):
		why := whyUnknown("its number of nodes", details, manifest.PoolMaxCount)
		r.notChecked(d, manifest.PoolMaxCount, why, sizeRemedy)
	}

	if isOpen(manifest.PoolTaints) && !isOpen(manifest.PoolName) {
		r.skip(path, "the taints of pool "+d.name()+" are not all known, so only those that are keep pods off it")
	}
	if slices.Contains(d.assumed, manifest.PoolZones) {
		const reason = "the zones of some pools are not known, so they are assumed, and no error rests on them"
		r.skip(r.inventory.Path, reason)
	}
	if slices.Contains(d.assumed, manifest.PoolResource("cpu")) {
		const reason = "what the nodes offer is estimated from their machine types, and no error rests on that"
		r.skip(r.inventory.Path, reason)
	}
}

func whyUnknown(what string, details *infra.Details, key string) string {
	if expression := details.Expressions[key]; expression != "" {
		return fmt.Sprintf("%s depends on %s, which is not known", what, expression)
	}
	return what + " is not known"
}

func (r *reader) notChecked(d declaration, key, why, remedy string) {
	r.problems = append(r.problems, finding.Finding{
		Rule:        finding.NotChecked,
		Severity:    finding.Warning,
		Object:      manifest.PoolRef(d.name()),
		Location:    d.key(strings.Fields(key)...).location(),
		Message:     fmt.Sprintf("pool %s is not checked, and a pod that may fit it draws no error: %s", d.name(), why),
		Remedy:      remedy,
		SharedCause: poolsAreOpen,
	})
}
