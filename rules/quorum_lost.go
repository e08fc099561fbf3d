package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var quorumLost = rule{
	id:         "quorum-lost",
	summary:    "A quorum loses its majority with one node, or with one zone of three or more.",
	severities: onlyWarning,
	explanation: `
		A quorum needs more than half of its members. The pods may all come back, but until they do it takes no writes. Two
		members survive no loss at all, so that needs no inventory.

		Known quorums are etcd, ZooKeeper, RabbitMQ, Vault with Raft, Kafka's controllers and Elasticsearch's masters, told by
		their operator or their image. The annotation 'schedlint/quorum: majority' marks another, and 'none' unmarks one.`,
	example: example{
		documents: documents(app{kind: "StatefulSet", name: "etcd", spec: "replicas: 2 #-\nreplicas: 3 #+"}),
	},
	word: func(_ *pass, f *analysis.Fault) draft {
		w := f.Workload
		key := f.Cause().Key
		members := f.Cause().Others
		d := draft{at: replicasOf(w), related: allNamed(members[1:], "votes too")}
		if f.Desired == 2 {
			d.message = fmt.Sprintf("%s is a quorum of 2, which loses its majority with either pod", refs(members))
			d.remedy = "run 3 members"
			if len(members) == 1 && w.Autoscaler == nil {
				d.proposals = propose(
					"run 3 members",
					"the new member must join the others",
					set(w.Object, w.Fields.Replicas, "3"),
				)
			}
			return d
		}
		d.message = fmt.Sprintf(
			"%s loses its majority%s: %d of its %d members land there",
			refs(members),
			when(f),
			f.Size,
			f.Desired,
		)
		d.remedy = fmt.Sprintf(
			"keep the members apart with a DoNotSchedule spread constraint on %s, and let them use three %ss or more",
			key,
			domainNoun(key),
		)
		if !slices.ContainsFunc(w.Pod.Spreads, func(s *cluster.Spread) bool { return s.Key() == key }) && !w.Partial {
			d.proposals = propose(
				"spread the members over "+domainNoun(key)+"s",
				"a member stays Pending while it has no "+domainNoun(key)+" of its own",
				appendTo(
					w.Object,
					w.InPod("topologySpreadConstraints"),
					spreadText(key, corev1.DoNotSchedule, ownLabels(w)),
				),
			)
		}
		return d
	},
}
