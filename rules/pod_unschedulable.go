package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var podUnschedulable = rule{
	id:             "pod-unschedulable",
	summary:        "Pods stay Pending, and no more specific rule explains it.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		This covers cordoned nodes, different obstacles on different nodes, and anti-affinity between different
		workloads, which also restricts the pod that has no such term itself.

		The scheduler's message counts only the first filter that rejects each node. 'schedlint simulate --why' shows
		the reasons node by node.`,
	example: example{inventory: threeNodes, documents: documents{app{}, app{kind: "DaemonSet", name: "miner", pod: `
affinity: #-
  podAntiAffinity: #-
    requiredDuringSchedulingIgnoredDuringExecution: #-
      - topologyKey: kubernetes.io/hostname #-
        labelSelector: {matchLabels: {app: web}} #-`}}},
	explains: explainers{
		analysis.SeveralReasons:   explainMixed,
		analysis.Unknown:          explainMixed,
		analysis.NodesUnavailable: explainClosedNodes,
		analysis.AvoidsOthers:     explainAvoidsOthers,
		analysis.AvoidedByOthers:  explainRepelled,
		analysis.Gated:            explainGates,
		analysis.NotSimulated:     explainWithheld,
		analysis.FitsInSimulation: explainPendingDespiteFit,
	},
	word: wordPending,
}

func explainMixed(_ *pass, c pendingCause) draft {
	const message = "no node satisfies all of its constraints at once"
	w := c.Workload
	if w.Live {
		return draft{at: nameOf(w, ""), message: message, remedy: "relax one of the constraints, or add a node"}
	}
	return draft{
		at:      replicasOf(w),
		message: message,
		remedy: "see why each node is rejected with `schedlint simulate --why " + w.Ref.Name + "`, " +
			"and relax that constraint or add a node",
	}
}

func explainClosedNodes(_ *pass, c pendingCause) draft {
	return draft{
		at:      nodeSelectionOf(c.Workload, ""),
		message: "every eligible node is cordoned, unreachable or removed",
		remedy:  "let it use more nodes, or add one that it selects and tolerates",
	}
}

func explainAvoidsOthers(_ *pass, c pendingCause) draft {
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("its anti-affinity rules out every %s that runs %s", noun, anyPodOf(c.Others...)),
		remedy:  "make the term preferred" + orAddDomain(noun, c.Workload, c.Others...),
	}
}

func explainRepelled(_ *pass, c pendingCause) draft {
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("the anti-affinity of %s keeps it out of every eligible %s", c.TermOwner.Ref, noun),
		remedy:  "narrow that term's selector or make it preferred" + orAddDomain(noun, c.Workload, c.TermOwner),
	}
}

// orAddDomain offers a new node or zone, unless a DaemonSet is on either side of the anti-affinity, and would go there.
func orAddDomain(noun string, pending *cluster.Workload, others ...*cluster.Workload) string {
	isDaemonSet := func(w *cluster.Workload) bool { return w.Controller == cluster.DaemonSet }
	if isDaemonSet(pending) || slices.ContainsFunc(others, isDaemonSet) {
		return ", or run the two on separate nodes"
	}
	return ", or add a " + noun
}

func explainGates(_ *pass, c pendingCause) draft {
	return draft{
		at:      inPod(c.Workload, source.Field{"schedulingGates"}, ""),
		message: "it waits until its scheduling gates are removed",
		remedy:  "make sure that a controller removes the gates, or take them out of the template",
	}
}

// explainWithheld is for a pod of a dump that the default scheduler does not handle.
func explainWithheld(_ *pass, c pendingCause) draft {
	return draft{
		at:      nameOf(c.Workload, ""),
		message: c.Clause,
		remedy:  "see the pod's events; the default scheduler is not the cause",
	}
}

// explainPendingDespiteFit is for a pod that is Pending in a dump, although the simulation finds it a node.
func explainPendingDespiteFit(p *pass, c pendingCause) draft {
	w := c.Workload
	if c.Node.Added {
		return draft{
			at:      nameOf(w, ""),
			message: "it is waiting for pool " + c.Node.Pool.Name + " to scale up",
			remedy:  "if no node is added, check the autoscaler's events",
		}
	}
	for _, mount := range p.Storage.Mounts(w, w.Pod, 0) {
		if mount.IsUnbindable() {
			return draft{
				at:      inObject(w.Object, mount.Field, ""),
				message: fmt.Sprintf("claim %s is not bound, and %s", mount.Ref.Name, mount.Unknown),
				remedy: "kubectl describe pvc shows what the claim is waiting for; " +
					"it may need a volume, or a StorageClass that provisions one",
			}
		}
	}
	if unknown := w.Pod.Devices.Unknown; len(unknown) > 0 {
		return draft{
			at:      inPod(w, source.Field{"resourceClaims"}, ""),
			message: "it may be waiting for devices, which are not simulated: " + unknown[0],
			remedy:  "take the dump again and include " + kube.DeviceKinds,
		}
	}
	return draft{
		at:      nameOf(w, ""),
		message: "nothing in the dump keeps it off node " + c.Node.Name,
		remedy:  "unless the pod was just created, take the dump again and include pv,pvc,storageclasses,csinodes",
	}
}
