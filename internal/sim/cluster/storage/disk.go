package storage

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
)

// Disk is what a provisioner makes for a claim.
type Disk struct {
	// Type is empty if it is not known, or no machine's concern.
	Type string
	// IsAssumed is set if it goes by the name of a class that no file defines.
	IsAssumed bool
}

// diskDrivers has, for each provisioner, the parameters that name a type, and the type without them.
var diskDrivers = map[string]struct {
	parameters []string
	usual      string
}{
	"pd.csi.storage.gke.io":    {[]string{"type"}, "pd-standard"},
	"kubernetes.io/gce-pd":     {[]string{"type"}, "pd-standard"},
	"disk.csi.azure.com":       {[]string{"skuname", "storageaccounttype"}, ""},
	"kubernetes.io/azure-disk": {[]string{"skuname", "storageaccounttype"}, ""},
	"ebs.csi.aws.com":          {nil, machines.EBS},
	"kubernetes.io/aws-ebs":    {nil, machines.EBS},
}

// builtInClasses are those that a provider installs, with their types.
var builtInClasses = map[kube.Provider]map[string]string{
	kube.GKE: {"standard": "pd-standard", "standard-rwo": "pd-balanced", "premium-rwo": "pd-ssd"},
	kube.AKS: {"managed-premium": "Premium_LRS", "managed-csi-premium": "Premium_LRS"},
	kube.EKS: {"gp2": machines.EBS},
}

// Disk tells from the claim's class what kind of volume it has, or will have.
func (c *PersistentVolumeClaim) Disk(provider kube.Provider) Disk {
	if c.class == nil {
		return Disk{Type: builtInClasses[provider][c.className], IsAssumed: true}
	}
	driver := diskDrivers[c.class.Provisioner]
	for name, value := range c.class.Parameters {
		if slices.Contains(driver.parameters, strings.ToLower(name)) {
			return Disk{Type: value}
		}
	}
	return Disk{Type: driver.usual}
}
