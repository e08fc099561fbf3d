package machines

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
)

// EBS stands for any type of disk on AWS.
const EBS = "ebs"

// The table has only what a family is documented not to take. Any other pair is taken to work.
var (
	hyperdiskOnly    = []string{"a4", "a4x", "c4", "c4a", "c4d", "g4", "h4d", "m4", "n4", "n4a", "n4d", "x4"}
	noStandardDisks  = []string{"a3", "c3", "c3d", "g2", "h3", "m3", "z3"}
	beforeHyperdisks = []string{"c2", "c2d", "e2", "n1", "n2", "n2d", "t2a", "t2d"}

	refusingFamilies = map[string][]string{
		"pd-standard":                          slices.Concat(hyperdiskOnly, noStandardDisks),
		"pd-balanced":                          hyperdiskOnly,
		"pd-ssd":                               hyperdiskOnly,
		"pd-extreme":                           hyperdiskOnly,
		"hyperdisk-balanced":                   beforeHyperdisks,
		"hyperdisk-balanced-high-availability": beforeHyperdisks,
	}
)

// azureWithoutPremium matches the sizes whose names lack the s that stands for premium storage.
var azureWithoutPremium = regexp.MustCompile(`^Standard_[ADEF]\d+[a-rt-z]*(_v[2-5])?$`)

// CanAttach reports whether a machine of the type can use a disk of a Google Cloud type or an Azure SKU.
func (t *Type) CanAttach(diskType string) bool {
	diskType = strings.ToLower(diskType)
	switch t.Provider {
	case kube.GKE:
		return !slices.Contains(refusingFamilies[diskType], t.Family())
	case kube.AKS:
		return !strings.HasPrefix(diskType, "premium") || !azureWithoutPremium.MatchString(t.Name)
	}
	return true
}

// SuitableDisk names a type of disk that the machine can attach, in place of one that it cannot.
func (t *Type) SuitableDisk() string {
	switch {
	case t.Provider == kube.AKS:
		return "StandardSSD_LRS"
	case t.CanAttach("pd-balanced"):
		return "pd-balanced"
	}
	return "hyperdisk-balanced"
}
