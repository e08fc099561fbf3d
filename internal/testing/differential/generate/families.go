//go:build differential

package generate

// family is one kind of case. Its build function returns the scenario.
type family struct {
	name, about string
	build       func(*builder) string
}

// Each list of families has its own range of seeds, so that adding a list changes no earlier case.
const (
	firstBoundSeed  = 5000
	firstChangeSeed = 7000
	firstEventSeed  = 8000
	firstDumpSeed   = 10000
	firstUpdateSeed = 11000
	firstClaimSeed  = 12000
)

func familiesOf(seed uint64) []family {
	switch {
	case seed >= firstClaimSeed:
		return claimFamilies
	case seed >= firstUpdateSeed:
		return updateFamilies
	case seed >= firstDumpSeed:
		return dumpFamilies
	case seed >= firstEventSeed:
		return eventFamilies
	case seed >= firstChangeSeed:
		return changeFamilies
	case seed >= firstBoundSeed:
		return boundFamilies
	}
	return simulatorFamilies
}

// simulatorFamilies test the scheduler and the controllers.
var simulatorFamilies = []family{
	{"bound", "Claims are bound to zonal and local volumes.", (*builder).boundVolumes},
	{"static", "Claims wait for their first consumer and take existing volumes.", (*builder).staticVolumes},
	{"provisioned", "Provisioned volumes pin the pods of a StatefulSet to their zones.", (*builder).provisionedVolumes},
	{"exclusive", "Several pods want a claim that only one may use.", (*builder).singleWriter},
	{"victims", "Priorities, budgets and start times choose the victims.", (*builder).victims},
	{"queue", "Several workloads wait, and room opens for some.", (*builder).queue},
	{"preemptors", "Several workloads preempt.", (*builder).preemptors},
	{"statefulset", "A StatefulSet rolls out.", (*builder).statefulSetRollout},
	{"daemonset", "DaemonSets roll out.", (*builder).daemonSetRollout},
	{"deployment", "Deployments roll out.", (*builder).deploymentRollout},
	{"images", "Images that the nodes hold sway the scores.", (*builder).images},
	{"scores", "Preferences and free resources choose the nodes.", (*builder).scores},
	{"filters", "Workloads with hard constraints compete.", (*builder).filters},
	{"drain", "A node is drained under budgets.", (*builder).drain},
	{"outage", "A node or a zone is lost.", (*builder).outage},
	{"autoscale", "Autoscalers reach their maxima, under a quota or not.", (*builder).autoscale},
	{"storage", "Claims of several kinds share volumes, among priorities.", (*builder).mixedStorage},
	{"displaced", "A lost node sends several workloads preempting at once.", (*builder).displaced},
	{"entangled", "Workloads depend on and repel each other.", (*builder).entangled},
	{"mixed", "A little of everything.", (*builder).mixed},
}

// boundFamilies test the bounds by which lint proves an error, with cases in which a proof could be wrong.
var boundFamilies = []family{
	{"passing", "Pods of Jobs fill the nodes for a while.", (*builder).existingJobs},
	{"adopted", "Controllers adopt pods that run already.", (*builder).adoption},
	{"idle", "Paused and suspended workloads ask for nothing.", (*builder).pausedAndSuspended},
	{"ordinals", "Terms select some of the pods of a Job or a StatefulSet.", (*builder).ordinals},
	{"quota", "Preemption may free a quota.", (*builder).quotaAndPreemption},
	{"named", "Pods that name their node anchor those that depend on them.", (*builder).namedNodes},
}

// changeFamilies go from a base to changed manifests.
var changeFamilies = []family{
	{"updated", "Workloads get other sizes, counts and constraints.", (*builder).updatedWorkloads},
	{"replaced", "Workloads come and go, and some updates are refused.", (*builder).replacedWorkloads},
	{"daemons", "A DaemonSet changes beside other pods.", (*builder).changedDaemonSet},
}

// eventFamilies play events of several steps.
var eventFamilies = []family{
	{"upgraded", "A pool is upgraded under budgets.", (*builder).poolUpgrade},
	{"several", "Several nodes, or a pool, are drained or lost at once.", (*builder).severalNodes},
	{"chained", "One event follows another.", (*builder).chainedEvents},
}

// dumpFamilies give the simulator a dump of a cluster in which the workloads run already.
var dumpFamilies = []family{
	{"cordoned", "Nodes were cordoned or tainted under running pods.", (*builder).cordonedSince},
	{"moved", "A drain has left the pods where a fresh start would not put them.", (*builder).movedSince},
	{"lowered", "A quota was set at about what runs, or below it.", (*builder).quotaLoweredSince},
	{"gated", "Some pods have lost their scheduling gate, and others have not.", (*builder).gatesLiftedSince},
	{"pruned", "A change deletes a workload or a quota that the dump lists.", (*builder).prunedFromDump},
}

// updateFamilies test what the API server and the controllers make of an update.
var updateFamilies = []family{
	{"defaults", "Templates gain or lose fields that may just state a default.", (*builder).defaultsWrittenOut},
	{"refused", "Objects of several kinds get updates that may be refused.", (*builder).refusedUpdates},
	{"rationed", "A quota binds the base as well as the change.", (*builder).quotaOnBothSides},
	{"stalled", "A rollout stalls, and is scaled or disrupted meanwhile.", (*builder).stalledRollout},
}

// claimFamilies test devices, scheduling gates and the binding of volumes.
var claimFamilies = []family{
	{"devices", "Pods claim devices by count, selector, constraint and choice.", (*builder).claimedDevices},
	{"sharing", "Pods share a claim, or devices that any node can reach.", (*builder).sharedDevices},
	{"allocated", "A dump shows which devices the pods have.", (*builder).allocatedSince},
	{"gates", "Gated pods use up a quota or a budget.", (*builder).gatedBesideOthers},
	{"immediate", "Claims bind at once, and some volumes are Released.", (*builder).immediateVolumes},
	{"metered", "Published capacity or a quota limits new volumes.", (*builder).meteredStorage},
}
