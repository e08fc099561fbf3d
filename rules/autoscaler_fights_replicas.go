package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var autoscalerFightsReplicas = rule{
	id:         "autoscaler-fights-replicas",
	summary:    "An autoscaled workload also sets its replicas, so each sync resets them.",
	severities: warningOrNote,
	explanation: `
		Applying the manifest sets the count back, whatever the load, and the autoscaler then has to raise it again. That is a
		note where it happens only on a deployment, and a warning under Flux or Argo CD, which apply again and again.

		It is quiet where Argo CD both ignores the field and has 'RespectIgnoreDifferences=true', and where Flux is told to
		ignore it.`,
	example: example{
		documents: documents{app{spec: "replicas: 2 #-", container: "resources: {requests: {cpu: 200m}}"}, scalesWeb},
	},
	check: checkReplicasReset,
}

func checkReplicasReset(p *pass) {
	for _, w := range p.Accepted() {
		scaler := w.Autoscaler
		if scaler == nil || w.Sync.KeepsReplicas {
			continue
		}
		neverDiffers := scaler.Min == w.Declared && scaler.Max == w.Declared
		if !neverDiffers && w.StatesReplicas() {
			p.report(replicasResetDraft(w))
		}
	}
}

func replicasResetDraft(w *cluster.Workload) draft {
	const tradeoff = "the first apply without it may go down to one replica for a moment"
	scaler := w.Autoscaler
	d := draft{
		severity:  finding.Note,
		at:        inObject(w.Object, w.Fields.Replicas, "is applied again"),
		related:   []fieldRef{inObject(scaler.Object, scaler.MaxField, "decides the count")},
		remedy:    "leave replicas out",
		proposals: propose("remove replicas", tradeoff, remove(w.Object, w.Fields.Replicas)),
	}
	occasion := "deployment"
	if w.Sync.Tool != "" && !w.Sync.OnUpgrade {
		d.severity = finding.Warning
		occasion = "sync of " + w.Sync.Tool
	}
	if w.Sync.Tool == "Argo CD" {
		d.remedy += "; ignoreDifferences keeps it only with the sync option RespectIgnoreDifferences=true"
	}
	d.message = fmt.Sprintf("each %s sets %s back to %s, although %s may have scaled it to %d",
		occasion, w.Ref, text.Count(w.Declared, "replica"), scaler.Ref, scaler.Max)
	return d
}
