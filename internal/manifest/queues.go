package manifest

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"
)

// KueueGroup is the API group of Kueue, which admits jobs by quota.
const KueueGroup = "kueue.x-k8s.io"

// LocalQueue is the name by which the jobs of a namespace reach a ClusterQueue.
type LocalQueue struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ClusterQueue string `json:"clusterQueue"`
		StopPolicy   string `json:"stopPolicy"`
	} `json:"spec"`
}

// ClusterQueue holds quota. It also stands for a Cohort, which holds quota for its members.
type ClusterQueue struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
		StopPolicy        string                `json:"stopPolicy"`
		ResourceGroups    []ResourceGroup       `json:"resourceGroups"`
		// Cohort is CohortName in v1beta1. A Cohort has a ParentName instead.
		CohortName string `json:"cohortName"`
		Cohort     string `json:"cohort"`
		ParentName string `json:"parentName"`
	} `json:"spec"`
}

// Parent names the cohort that it belongs to, or is empty.
func (q *ClusterQueue) Parent() string {
	return cmp.Or(q.Spec.CohortName, q.Spec.Cohort, q.Spec.ParentName)
}

// ResourceGroup is resources that a pod gets from one flavor.
type ResourceGroup struct {
	CoveredResources []corev1.ResourceName `json:"coveredResources"`
	Flavors          []FlavorQuotas        `json:"flavors"`
}

// FlavorQuotas is what a queue has of one flavor.
type FlavorQuotas struct {
	Name      string          `json:"name"`
	Resources []ResourceQuota `json:"resources"`
}

// ResourceQuota is what a queue has of one resource in a flavor.
type ResourceQuota struct {
	Name           corev1.ResourceName `json:"name"`
	NominalQuota   *resource.Quantity  `json:"nominalQuota"`
	BorrowingLimit *resource.Quantity  `json:"borrowingLimit"`
	LendingLimit   *resource.Quantity  `json:"lendingLimit"`
}

// ResourceFlavor is a kind of node, to which Kueue sends the pods that it admits.
type ResourceFlavor struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeLabels   map[string]string   `json:"nodeLabels"`
		NodeTaints   []corev1.Taint      `json:"nodeTaints"`
		Tolerations  []corev1.Toleration `json:"tolerations"`
		TopologyName string              `json:"topologyName"`
	} `json:"spec"`
}

// PodGroup is a gang of Volcano or of the coscheduling plugin, which pods join by its name.
type PodGroup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		MinMember int `json:"minMember"`
	} `json:"spec"`
}
