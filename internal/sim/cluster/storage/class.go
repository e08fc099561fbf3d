package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// applyClass fills in what an unbound claim's StorageClass says of its volume.
func (x *Index) applyClass(claim *PersistentVolumeClaim, name string) {
	object := x.classes[name]
	if object == nil {
		claim.Unknown = x.whyNoClass(name)
		return
	}
	class := object.Value.(*storagev1.StorageClass)
	mode := class.VolumeBindingMode
	claim.waitsForPod = mode != nil && *mode == storagev1.VolumeBindingWaitForFirstConsumer
	claim.Immediate = !claim.waitsForPod
	if class.Provisioner == volumehelpers.NotSupportedProvisioner {
		if len(claim.Candidates) == 0 {
			claim.Unknown = fmt.Sprintf("no known volume of StorageClass %q matches it", name)
		}
		return
	}
	claim.StorageClass = object
	claim.AllowedTopologies = x.nodeSelectorOf(class.AllowedTopologies)
	claim.Driver = cmp.Or(migratedDrivers[class.Provisioner], class.Provisioner)
	if claim.waitsForPod {
		x.applyCapacity(claim)
	}
	claim.Regional = hasParameter(class, isRegional)
	key := claim.topologyKeyUnder(class.Provisioner)
	if key == "" || hasParameter(class, isZoneRedundant) {
		return
	}
	if claim.waitsForPod {
		claim.TopologyKey = key
	} else {
		claim.Unknown = fmt.Sprintf("storage class %q chooses the zone before the pod is placed", name)
	}
}

func (x *Index) whyNoClass(name string) string {
	switch {
	case x.live && !x.HasClasses():
		return "the dump has no storage classes"
	case name == "":
		return "no default storage class is known"
	}
	return fmt.Sprintf("StorageClass %q is not defined", name)
}

// nodeSelectorOf converts allowedTopologies. It returns nil if there are none.
func (x *Index) nodeSelectorOf(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	if len(topologies) == 0 {
		return nil
	}
	selector := &corev1.NodeSelector{}
	for _, topology := range topologies {
		var term corev1.NodeSelectorTerm
		for _, expression := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, selectors.In(expression.Key, expression.Values...))
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	x.standardizeZoneKeys(selector)
	return selector
}

// hasParameter gives a test the names in lower case, since drivers ignore their case.
func hasParameter(class *storagev1.StorageClass, matches func(name, value string) bool) bool {
	for name, value := range class.Parameters {
		if matches(strings.ToLower(name), value) {
			return true
		}
	}
	return false
}

// isZoneRedundant tells the Azure disks that every zone can attach.
func isZoneRedundant(name, value string) bool {
	isSKU := name == "skuname" || name == "storageaccounttype"
	return isSKU && strings.HasSuffix(value, "_ZRS")
}

// isRegional tells the Google Cloud disks that are in two zones.
func isRegional(name, value string) bool {
	switch name {
	case "replication-type":
		return value == "regional-pd"
	case "type":
		return value == "hyperdisk-balanced-high-availability"
	}
	return false
}

// migratedDrivers gives the CSI driver that serves each in-tree provisioner.
var migratedDrivers = map[string]string{
	"kubernetes.io/aws-ebs":    "ebs.csi.aws.com",
	"kubernetes.io/gce-pd":     "pd.csi.storage.gke.io",
	"kubernetes.io/azure-disk": "disk.csi.azure.com",
}

// These words in a provisioner's name tell which nodes can reach its volumes.
var (
	nodeLocalWords = []string{"local", "hostpath", "lvm", "zfs", "directpv"}
	networkWords   = []string{"nfs", "efs", "file", "smb", "ceph", "rbd", "longhorn", "gluster", "portworx", "linstor"}
)

// topologyKeyUnder guesses the node label that a provisioner ties the claim's volume to, or "" for none.
// A disk is taken to be zonal unless something says otherwise.
func (c *PersistentVolumeClaim) topologyKeyUnder(provisioner string) string {
	isInName := func(word string) bool { return strings.Contains(provisioner, word) }
	switch {
	case slices.ContainsFunc(nodeLocalWords, isInName):
		return corev1.LabelHostname
	case c.Shareable() || slices.ContainsFunc(networkWords, isInName):
		return ""
	}
	return corev1.LabelTopologyZone
}
