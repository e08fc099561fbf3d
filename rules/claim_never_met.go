package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/source"
)

var claimNeverMet = rule{
	id:         "claim-never-met",
	summary:    "A pod's claim for a volume or a device can never be met, on any node.",
	severities: errorOrWarning,
	explanation: `
		A PersistentVolumeClaim stays unbound if it names no class and none is the default, if its class is not
		defined, or if the class has no provisioner and none of its volumes is large enough. That is reported only
		where the inventory shows the cluster's StorageClasses. It is an error if the inventory shows volumes or
		claims too, and otherwise a warning, since a volume may be there.

		A pod whose ResourceClaim or ResourceClaimTemplate does not exist is never tried, and has no event from the
		scheduler. One whose DeviceClass does not exist is refused by every node. This is an error if the inventory
		lists objects of that kind. It is a warning if the change deletes the object, or if no file has the claim or
		the template. The pods that run are not harmed until they are replaced.`,
	example: example{
		documents: documents{oneGPU, app{pod: `
resourceClaims:
  - {name: gpu, resourceClaimTemplateName: gpu} #-
  - {name: gpu, resourceClaimTemplateName: one-gpu} #+`}},
	},
	explains: explainers{
		analysis.ClaimUndefined: explainUndefinedClaim,
		analysis.NeverBound:     explainNeverBound,
	},
	word: wordPending,
}

func explainUndefinedClaim(_ *pass, c pendingCause) draft {
	undefined := c.Undefined
	d := draft{at: inPod(c.Workload, undefined.Field, ""), remedy: "define it, or correct the name"}
	if undefined.Request != "" {
		d.at = inPod(c.Workload, source.Field{"resourceClaims"}, "")
		d.related = []fieldRef{inObject(undefined.In, undefined.Field, "names the class")}
	}
	switch {
	case undefined.IsInvalid:
		d.message = "the API server refuses " + undefined.Ref.String()
		d.remedy = "correct that object"
	case undefined.OverQuota != "":
		d.message = fmt.Sprintf("the API server refuses %s, since %s", undefined.Ref, undefined.OverQuota)
		d.remedy = "raise the quota, or claim fewer devices"
	case c.IsDeleted:
		d.message = fmt.Sprintf("it needs %s, which this change deletes", undefined.Ref)
		d.remedy = "keep it for as long as a pod template names it"
	case undefined.IsSure:
		d.message = fmt.Sprintf("it needs %s, which is not defined", undefined.Ref)
	default:
		d.message = fmt.Sprintf(
			"it needs %s, which is not defined, unless it already exists in the cluster",
			undefined.Ref,
		)
	}
	return d
}

func explainNeverBound(_ *pass, c pendingCause) draft {
	mount := c.Mount
	obstacle := mount.Obstacle
	d := draft{
		at:      inObject(c.Workload.Object, mount.Field, ""),
		related: []fieldRef{inObject(mount.Object, nameField, "the claim")},
	}
	var why string
	switch obstacle.Kind {
	case storage.NoDefaultClass:
		why = "it names no StorageClass, and the cluster has no default class"
		d.remedy = "set storageClassName, or mark a class as the default"
	case storage.UndefinedClass:
		why = fmt.Sprintf("StorageClass %q is not defined", obstacle.Class)
		d.remedy = "define that class, or name one that the cluster has"
	case storage.NoSuitableVolume:
		why = noSuitableVolumeText(mount)
		d.remedy = "add a PersistentVolume that suits it, or ask for less"
	case storage.Released:
		why = fmt.Sprintf("PersistentVolume %s is Released, and still belongs to a deleted claim", obstacle.Volume.Name)
		d.remedy = "remove spec.claimRef from the volume, if its data is meant for this claim"
	case storage.OverQuota:
		why = "the API server refuses it, since " + obstacle.Clause
		d.remedy = "raise the quota, or ask for less"
	}
	d.message = fmt.Sprintf("claim %s is never bound: %s", mount.Ref.Name, why)
	return d
}

func noSuitableVolumeText(mount *storage.Mount) string {
	why := fmt.Sprintf("StorageClass %q has no provisioner", mount.Obstacle.Class)
	if mount.Obstacle.Class == "" {
		why = "it asks for a volume without a class"
	}
	largest := mount.Obstacle.Volume
	if largest == nil {
		return why + ", and no such volume is free"
	}
	if size := largest.Spec.Capacity.Storage(); size.Value() < mount.Bytes {
		return fmt.Sprintf("%s, and it asks for %s where the largest free volume holds %s",
			why, resources.Format(corev1.ResourceStorage, mount.Bytes), size)
	}
	return why + ", and no free volume has the access modes, the volume mode and the labels that it asks for"
}
