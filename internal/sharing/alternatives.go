package sharing

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// markCommonBases marks as alternatives the units that are built from the same chart or file.
func markCommonBases(members []*member) {
	builtFrom := map[string][]*member{}
	for _, m := range members {
		for _, base := range m.Deployment.Bases {
			for _, other := range builtFrom[base] {
				if mayShareCluster(m, other) {
					markAlternatives(m, other)
				}
			}
			builtFrom[base] = append(builtFrom[base], m)
		}
	}
}

// markConflictingObjects marks as alternatives the units that would overwrite each other's objects.
func markConflictingObjects(members []*member) {
	definitions := map[finding.Object][]definition{}
	for _, m := range members {
		for _, object := range m.Objects {
			if object.Value == nil || object.Ref.Namespace == "" {
				continue
			}
			own := definition{member: m, object: object}
			for _, other := range definitions[object.Ref] {
				if mayShareCluster(m, other.member) && own.conflictsWith(other) {
					markAlternatives(m, other.member)
				}
			}
			definitions[object.Ref] = append(definitions[object.Ref], own)
		}
	}
}

// definition is an object as one unit defines it.
type definition struct {
	member *member
	object *manifest.Object
}

// conflictsWith compares two definitions of the same kind, namespace and name. Units that
// run together may repeat an object, unless it is a workload.
func (d definition) conflictsWith(other definition) bool {
	if hasAssumedNamespace(d.member.Unit, d.object) && hasAssumedNamespace(other.member.Unit, other.object) {
		return false // Join moves them to different namespaces.
	}
	return d.object.MakesPods() || !manifest.Same(d.object, other.object)
}

func markAlternatives(a, b *member) {
	a.alternatives[b] = true
	b.alternatives[a] = true
}

func mayShareCluster(a, b *member) bool {
	isEitherUnknown := a.Deployment.Cluster == "" || b.Deployment.Cluster == ""
	return isEitherUnknown || a.Deployment.Cluster == b.Deployment.Cluster
}
