package rules

import (
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
)

// rule is one check, with all that is said about it anywhere.
type rule struct {
	id, summary string
	// explanation is Markdown, with ' for the backquotes that Go cannot hold.
	explanation    string
	severities     []finding.Severity
	needsInventory bool
	example        example
	// sharedCause, if set, makes one finding of those at one line. It reads on from their number.
	sharedCause string
	// word puts a fault into words, if speakerOf gives the rule any.
	word func(*pass, *analysis.Fault) draft
	// check looks at the manifests for what is no matter of placement.
	check func(*pass)
}

var (
	onlyError      = []finding.Severity{finding.Error}
	onlyWarning    = []finding.Severity{finding.Warning}
	onlyNote       = []finding.Severity{finding.Note}
	errorOrWarning = []finding.Severity{finding.Error, finding.Warning}
	warningOrNote  = []finding.Severity{finding.Warning, finding.Note}
	anySeverity    = []finding.Severity{finding.Error, finding.Warning, finding.Note}
)

var catalogue = []struct {
	title string
	rules []*rule
}{
	{
		"Refused by the API server",
		[]*rule{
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
			&hookRunsTooEarly,
			&webhookBlocksOwnPods,
		},
	},
	{
		"Priority and preemption",
		[]*rule{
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
		},
	},
	{
		"Disruption budgets",
		[]*rule{
			&budgetBlocksDrain,
			&budgetOverlap,
			&budgetUnscalableOwner,
			&budgetSelectsNothing,
			&budgetBrokenByPreemption,
			&budgetCountsUnready,
			&drainStalls,
		},
	},
	{
		"Affinity and spread",
		[]*rule{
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
			&osNotSelected,
		},
	},
	{"Taints", []*rule{&taintNotTolerated, &tolerationTooBroad, &tolerationWithoutSelector, &taintPolicy}},
	{"Fit, change and failure", []*rule{
		&noMatchingNode, &podTooLarge, &insufficientCapacity, &podUnschedulable, &hostPortConflict, &quantitySuspicious,
		&rolloutDeadlock, &volumeBlocksRollout, &volumePinsPod, &outageLeavesPending,
	}},
	{
		"Autoscalers",
		[]*rule{
			&autoscalerLacksRequests,
			&autoscalerFightsReplicas,
			&autoscalerOutgrowsNodes,
			&blocksScaleDown,
			&disruptedByConsolidation,
		},
	},
	{"The tool's own", []*rule{&loadError, &notChecked, &duplicateKey, &unusedIgnore}},
}

// unwrap joins the lines of each paragraph, and turns ' into a backquote except
// within a word.
func unwrap(text string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	for i, paragraph := range paragraphs {
		letters := []byte(strings.Join(strings.Fields(paragraph), " "))
		quoted := false
		for j, letter := range letters {
			if opens := j == 0 || letters[j-1] == ' ' || letters[j-1] == '('; letter == '\'' && (quoted || opens) {
				letters[j], quoted = '`', !quoted
			}
		}
		paragraphs[i] = string(letters)
	}
	return strings.Join(paragraphs, "\n\n")
}
