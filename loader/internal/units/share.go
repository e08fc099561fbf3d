package units

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Share shows each unit the objects of others that bear on it, and that it lacks. Those of the units that go to its
// own cluster come first. Of the rest it sees only what all units that define it agree on, and no namespace's limits.
func Share(units []*manifest.Unit) {
	if len(units) < 2 {
		return
	}
	byCluster := map[string][]*manifest.Unit{}
	for _, unit := range units {
		if cluster := unit.Deployment.Cluster; cluster != "" {
			byCluster[cluster] = append(byCluster[cluster], unit)
		}
	}
	everywhere := agreedOn(units, isForAnyUnit)
	inCluster := map[string][]*manifest.Object{}
	for cluster, members := range byCluster {
		inCluster[cluster] = slices.Concat(agreedOn(members, isForAnyUnit), assumedLimits(members))
	}
	for _, unit := range units {
		isSeen := map[finding.Object]bool{}
		usesNamespace := map[string]bool{}
		for _, object := range unit.Objects {
			isSeen[object.Ref] = true
			usesNamespace[object.Ref.Namespace] = usesNamespace[object.Ref.Namespace] || object.MakesPods()
		}
		unit.Shared = nil
		for _, object := range slices.Concat(inCluster[unit.Deployment.Cluster], everywhere) {
			if !isSeen[object.Ref] && (!limitsNamespace(object) || usesNamespace[object.Ref.Namespace]) {
				isSeen[object.Ref] = true
				unit.Shared = append(unit.Shared, object)
			}
		}
		manifest.Sort(unit.Shared)
	}
}

// agreedOn lists the wanted objects that are equal in all the units that define them.
func agreedOn(units []*manifest.Unit, isWanted func(*manifest.Object) bool) (agreed []*manifest.Object) {
	definitions := map[finding.Object][]*manifest.Object{}
	for _, unit := range units {
		for _, object := range lists.Filter(unit.Objects, isWanted) {
			definitions[object.Ref] = append(definitions[object.Ref], object)
		}
	}
	for _, copies := range definitions {
		if areEqual(copies) {
			agreed = append(agreed, copies[0])
		}
	}
	return agreed
}

// assumedLimits rest on an assumption, since two tools may mean different clusters by one name.
func assumedLimits(members []*manifest.Unit) (limits []*manifest.Object) {
	for _, object := range agreedOn(members, limitsNamespace) {
		assumed := *object
		assumed.Assumption = fmt.Sprintf("it runs under the %s of %s, which has the same environment",
			object.Ref.Kind, object.Origin.File())
		assumed.Certain = nil
		limits = append(limits, &assumed)
	}
	return limits
}

func limitsNamespace(object *manifest.Object) bool {
	return object.Ref.Group == "" && (object.Ref.Kind == "ResourceQuota" || object.Ref.Kind == "LimitRange")
}

func isForAnyUnit(object *manifest.Object) bool {
	return isShared(object.Ref) || manifest.IsConsulted(object)
}

func isShared(ref finding.Object) bool {
	switch ref.Kind + "." + ref.Group {
	case "PriorityClass.scheduling.k8s.io",
		"RuntimeClass.node.k8s.io",
		"StorageClass.storage.k8s.io",
		"PersistentVolume.",
		"CSIDriver.storage.k8s.io",
		"DeviceClass.resource.k8s.io",
		"ResourceClaim.resource.k8s.io",
		"ResourceClaimTemplate.resource.k8s.io",
		"Namespace.",
		"NodePool.karpenter.sh":
		return true
	}
	return false
}

func areEqual(copies []*manifest.Object) bool {
	if len(copies) < 2 {
		return true
	}
	first := copies[0].Digest()
	return lists.All(copies[1:], func(object *manifest.Object) bool { return object.Digest() == first })
}
