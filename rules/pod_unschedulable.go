package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var podUnschedulable = rule{
	id:             "pod-unschedulable",
	summary:        "Pods stay Pending, and no more specific rule explains it.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		This covers anti-affinity between different workloads, which binds the pod that has no rule of its own too; nodes that
		are cordoned; and different obstacles on different nodes.

		The scheduler's sentence counts only the first filter that refuses each node. 'schedlint simulate --why' shows it node
		by node.`,
	example: example{inventory: threeNodes, documents: documents{app{}, app{kind: "DaemonSet", name: "miner", pod: `
affinity: #-
  podAntiAffinity: #-
    requiredDuringSchedulingIgnoredDuringExecution: #-
      - topologyKey: kubernetes.io/hostname #-
        labelSelector: {matchLabels: {app: web}} #-`}}},
	explains: explainers{
		analysis.Mixed:    explainMixed,
		analysis.Unknown:  explainMixed,
		analysis.Closed:   explainClosedNodes,
		analysis.Avoids:   explainAvoidsOthers,
		analysis.Repelled: explainRepelled,
		analysis.Withheld: explainWithheld,
		analysis.Fits:     explainPendingDespiteFit,
	},
	word: wordPending,
}

func explainMixed(_ *pass, c *analysis.Cause) draft {
	const message = "no node passes all of its constraints at once"
	w := c.Workload
	if w.Live {
		return draft{at: nameOf(w, ""), message: message, remedy: "relax one of them, or add a node"}
	}
	return draft{
		at:      replicasOf(w),
		message: message,
		remedy: "see what refuses each node with `schedlint simulate --why " + w.Ref.Name + "`, " +
			"and relax that constraint or add a node",
	}
}

func explainClosedNodes(_ *pass, c *analysis.Cause) draft {
	return draft{
		at:      nodeSelectionOf(c.Workload, ""),
		message: "every node that it may use is cordoned, unreachable or gone",
		remedy:  "let it use more nodes, or add one that it selects and tolerates",
	}
}

func explainAvoidsOthers(_ *pass, c *analysis.Cause) draft {
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("its anti-affinity keeps it out of every %s with a pod of %s", noun, workloadsText(c.Others)),
		remedy:  "make the term a preference, or add a " + noun,
	}
}

func explainRepelled(_ *pass, c *analysis.Cause) draft {
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("the anti-affinity of %s keeps it out of every %s that it could take", c.TermOwner.Ref, noun),
		remedy:  "narrow that term's selector or make it a preference, or add a " + noun,
	}
}

// explainWithheld is for a pod of a dump that the default scheduler does not handle.
func explainWithheld(_ *pass, c *analysis.Cause) draft {
	return draft{
		at:      nameOf(c.Workload, ""),
		message: c.Clause,
		remedy:  "see the pod's events; this is not the default scheduler's doing",
	}
}

// explainPendingDespiteFit is for a pod that is Pending in a dump, although the simulation finds it a node.
func explainPendingDespiteFit(p *pass, c *analysis.Cause) draft {
	w := c.Workload
	if c.Node.Added {
		return draft{
			at:      nameOf(w, ""),
			message: "it waits for a node that pool " + c.Node.Pool.Name + " can add",
			remedy:  "if none comes, read the autoscaler's events",
		}
	}
	for _, mount := range p.Storage.Mounts(w, w.Pod, 0) {
		if mount.Unserved() {
			return draft{
				at:      inObject(w.Object, mount.Field, ""),
				message: fmt.Sprintf("claim %s is not bound, and %s", mount.Ref.Name, mount.Unknown),
				remedy: "kubectl describe pvc says what the claim waits for; " +
					"it may need a volume, or a storage class that makes one",
			}
		}
	}
	return draft{
		at:      nameOf(w, ""),
		message: "nothing in the dump keeps it off node " + c.Node.Name,
		remedy:  "if it is not just new, take the dump again with pv,pvc,storageclasses,csinodes",
	}
}
