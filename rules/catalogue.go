package rules

import (
	"github.com/schedlint/schedlint/internal/finding"
)

// group is a heading of the reference, and the rules under it.
type group struct {
	title string
	rules []*rule
}

// catalogue lists every rule. Its order is that of the reference, and has no effect on any finding.
var catalogue = []group{
	{title: "Refused by the API server", rules: []*rule{
		&unknownField,
		&invalidValue,
		&fieldTooNew,
		&immutableField,
		&priorityReservedValue,
		&priorityReservedName,
		&priorityMultipleDefaults,
		&priorityClassUnknown,
		&priorityConflict,
		&podRefused,
		&providerRefusesPod,
		&hookRunsTooEarly,
		&webhookBlocksOwnPods,
	}},
	{title: "Priority and preemption", rules: []*rule{
		&prioritySystemClass,
		&priorityTierPolicy,
		&priorityTooManyTiers,
		&priorityTiersCollide,
		&priorityInversion,
		&priorityDefaultPreempts,
		&preemptionNeverIsNotProtection,
		&preemptionTopTierWaits,
		&workloadPreempted,
		&daemonSetStarved,
	}},
	{title: "Disruption budgets", rules: []*rule{
		&budgetBlocksDrain,
		&budgetOverlap,
		&budgetUnscalableOwner,
		&budgetSelectsNothing,
		&budgetBrokenByPreemption,
		&budgetCountsUnready,
		&drainStalls,
	}},
	{title: "Affinity and spread", rules: []*rule{
		&antiAffinityExceedsDomains,
		&antiAffinityCatchesOthers,
		&antiAffinityStopsAtNamespace,
		&selectorMissesOwnPods,
		&affinityUnsatisfiable,
		&spreadMinDomains,
		&spreadCountsUnusableNodes,
		&spreadUnsatisfiable,
		&spreadSkewsOnRollout,
		&topologyKeyUnknown,
		&singleFailureDomain,
		&quorumLost,
		&availabilityPolicy,
		&osNotSelected,
	}},
	{title: "Taints", rules: []*rule{
		&taintNotTolerated,
		&tolerationTooBroad,
		&tolerationWithoutSelector,
		&taintPolicy,
		&daemonSetMissesPool,
	}},
	{title: "Fit, change and failure", rules: []*rule{
		&queueNeverAdmits,
		&noMatchingNode,
		&podTooLarge,
		&insufficientCapacity,
		&podUnschedulable,
		&hostPortConflict,
		&quantitySuspicious,
		&limitEvictsPod,
		&rolloutDeadlock,
		&volumeBlocksRollout,
		&volumePinsPod,
		&diskTypeUnsupported,
		&claimNeverMet,
		&deviceUnavailable,
		&outageLeavesPending,
	}},
	{title: "Autoscalers", rules: []*rule{
		&autoscalerLacksRequests,
		&autoscalerFightsReplicas,
		&autoscalerOutgrowsNodes,
		&blocksScaleDown,
		&disruptedByConsolidation,
	}},
	{title: "The tool's own", rules: []*rule{
		&loadError,
		&notChecked,
		&duplicateKey,
		&unusedIgnore,
	}},
}

// All describes every rule, the tool's own included, in the reference's order.
func All() []finding.Rule {
	var described []finding.Rule
	for _, g := range catalogue {
		for _, r := range g.rules {
			described = append(described, r.describe(g.title))
		}
	}
	return described
}
