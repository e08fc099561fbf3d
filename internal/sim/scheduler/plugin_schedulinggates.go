package scheduler

var schedulingGates = plugin{
	name: "SchedulingGates",
	reasons: []reasonInfo{{
		reason:       Gated,
		event:        "Scheduling is blocked due to non-empty scheduling gates",
		unresolvable: true,
	}},
	dependsOn: onNodePods,
	newHooks: func(*Scheduler) hooks {
		return hooks{preEnqueue: func(pod *Pod) Reason {
			if pod.IsGated() {
				return Gated
			}
			return 0
		}}
	},
}
