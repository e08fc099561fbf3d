package rules

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

// These say whether a workload's pods must exclude each other only within one revision, or old and new pods too.
const (
	withinRevision  = false
	acrossRevisions = true
)

// The annotations with which a pod asks a node autoscaler not to evict it.
const (
	safeToEvict  = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	doNotDisrupt = "karpenter.sh/do-not-disrupt"
)

// consolidates reports whether Karpenter evicts pods in order to empty the nodes of a pool.
func consolidates(pool *cluster.Pool) bool {
	return pool.Karpenter != nil && pool.Karpenter.Consolidates
}

// isKarpenterTemplate reports whether a node stands for whatever Karpenter would launch.
func isKarpenterTemplate(n *cluster.Node) bool { return n.Added && n.Pool.Elastic }

// nodesAndTemplates lists the nodes that exist, and those that a pool could add.
func (p *pass) nodesAndTemplates() []*cluster.Node { return slices.Concat(p.Nodes, p.TemplateNodes()) }

// allowsNamespace reports whether a namespace matches one of a policy's globs. No globs allow every namespace.
func allowsNamespace(globs []string, namespace string) bool {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, namespace) }
	return len(globs) == 0 || slices.ContainsFunc(globs, matches)
}

// looksLikeMillicores reports whether a number of CPU cores evidently lacks its "m". It leaves out the sizes of real
// large machines, such as 128.
func looksLikeMillicores(cores int64) bool {
	isRound := cores >= 100 && cores%50 == 0
	return isRound || cores >= 500
}

// isWrittenInUnit leaves out the budgets of the inventory and of other units, and those that an operator creates.
func isWrittenInUnit(b *cluster.Budget) bool {
	return b.Provenance == provenance.InUnit && b.OfOperator == nil
}
