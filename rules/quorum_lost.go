package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var quorumLost = rule{
	id:         "quorum-lost",
	summary:    "A quorum loses its majority if one node fails, or one zone out of three or more.",
	severities: onlyWarning,
	explanation: `
		A quorum needs more than half of its members. The pods may all come back, but until they do, it accepts no
		writes. Two members cannot survive any loss, so that case needs no inventory.

		schedlint recognizes etcd, ZooKeeper, RabbitMQ, Vault with Raft, Kafka controllers and Elasticsearch masters
		by their operator or their image. The annotation 'schedlint/quorum: majority' marks any other workload as a
		quorum, and 'none' opts one out.`,
	example: example{
		documents: documents{app{kind: "StatefulSet", name: "etcd", spec: "replicas: 2 #-\nreplicas: 3 #+"}},
	},
	otherReasons: []analysis.Reason{analysis.QuorumInOneDomain},
	word:         wordQuorum,
	check:        checkUncountedQuorums,
}

func wordQuorum(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	members := f.Cause().Others
	d := draft{at: replicasOf(w), related: namesOf(members[1:], "is also a voting member")}
	quorum := "the quorum of " + workloadsText(members)
	if f.Desired == 2 {
		d.message = quorum + " has only 2 members, so it loses its majority if either pod goes down"
		d.remedy = "run 3 members"
		if len(members) == 1 && w.Autoscaler == nil {
			edit := set(w.Object, w.Fields.Replicas, "3")
			d.proposals = propose("run 3 members", "the new member must join the others", edit)
		}
		return d
	}
	key := f.Cause().Key
	noun := domainNoun(key)
	d.message = fmt.Sprintf("%s loses its majority%s: %d of its %d members are scheduled there",
		quorum, when(f), f.Size, f.Desired)
	d.remedy = fmt.Sprintf("keep the members apart with a DoNotSchedule spread constraint on %s, "+
		"and give them at least three %ss",
		key, noun)
	if spread := spreadOver(w, key); spread != nil {
		d.remedy = fmt.Sprintf("give the members at least three %ss with room", noun)
		if tighter := tighterSpread(spread); tighter != "" {
			d.remedy += ", and " + tighter
		}
	} else if !w.Partial {
		tradeoff := "a member stays Pending while it has no " + noun + " of its own"
		edit := addSpread(w, key, corev1.DoNotSchedule, ownLabels(w))
		d.proposals = propose("spread the members over "+noun+"s", tradeoff, edit)
	}
	return d
}

// checkUncountedQuorums names the quorums that the analysis passes over, since their members cannot be counted.
func checkUncountedQuorums(p *pass) {
	for _, w := range p.Accepted() {
		if w.ReplicasUnknown && w.Quorum() != "" {
			p.holdBack(w.Object, unknownReplicas)
		}
	}
}
