package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/validate"
)

var autoscalerFightsReplicas = rule{
	id:         "autoscaler-fights-replicas",
	summary:    "An autoscaled workload also sets its replicas, so each sync resets them.",
	severities: warningOrNote,
	explanation: `
		Applying the manifest resets the replica count, whatever the load, and the autoscaler then has to raise it
		again. This is a note if it happens only when someone deploys, and a warning under Flux or Argo CD, which
		reapply continuously.

		It is not reported if Argo CD both ignores the field and has 'RespectIgnoreDifferences=true', or if Flux is
		configured to ignore it.`,
	example: example{
		documents: documents{app{spec: "replicas: 2 #-", container: "resources: {requests: {cpu: 200m}}"}, scalesWeb},
	},
	check: checkReplicasReset,
}

func checkReplicasReset(p *pass) {
	for _, w := range p.Accepted() {
		scaler := w.Autoscaler
		if scaler == nil || scaler.Object == w.Object || w.Sync.KeepsReplicas || validate.IsLeftAlone(w.Object) {
			continue
		}
		neverDiffers := scaler.Min == w.DeclaredReplicas && scaler.Max == w.DeclaredReplicas
		if !neverDiffers && w.StatesReplicas() {
			p.report(replicasResetDraft(w))
		}
	}
}

func replicasResetDraft(w *cluster.Workload) draft {
	const tradeoff = "the first apply without it may briefly scale down to one replica"
	scaler := w.Autoscaler
	d := draft{
		severity:  finding.Note,
		at:        inObject(w.Object, w.Fields.Replicas, "is reapplied"),
		related:   []fieldRef{inObject(scaler.Object, scaler.MaxField, "manages the replica count")},
		remedy:    "remove replicas from the manifest",
		proposals: propose("remove replicas", tradeoff, remove(w.Object, w.Fields.Replicas)),
	}
	occasion := "apply"
	if w.Sync.Tool != "" && !w.Sync.OnUpgrade {
		d.severity = finding.Warning
		occasion = w.Sync.Tool + " sync"
	}
	if w.Sync.Tool == "Argo CD" {
		d.remedy += "; ignoreDifferences helps only with the sync option RespectIgnoreDifferences=true"
	}
	d.message = fmt.Sprintf("every %s resets %s to %s, although %s may have scaled it to %d",
		occasion, w.Ref, text.Count(w.DeclaredReplicas, "replica"), scaler.Ref, scaler.Max)
	return d
}
