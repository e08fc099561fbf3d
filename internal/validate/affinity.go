package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

const topologyKeyRemedy = "name a node label, such as kubernetes.io/hostname or topology.kubernetes.io/zone"

// nodeValuesCheckedSince is the first version known to refuse a required term
// for a value that no label can have.
const nodeValuesCheckedSince kube.Version = 33

func (c *checker) nodeAffinity(field source.Field, affinity *corev1.NodeAffinity) {
	if affinity == nil {
		return
	}
	if selector := affinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		terms := field.Key(required, "nodeSelectorTerms")
		if len(selector.NodeSelectorTerms) == 0 {
			c.missing(terms, "add a term, or remove "+required)
		}
		for i, term := range selector.NodeSelectorTerms {
			c.nodeTerm(terms.Index(i), term, c.release.Version >= nodeValuesCheckedSince)
		}
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := field.Key(preferred).Index(i)
		between(c, at.Key("weight"), &term.Weight, 1, 100)
		c.nodeTerm(at.Key("preference"), term.Preference, false)
	}
}

func (c *checker) nodeTerm(field source.Field, term corev1.NodeSelectorTerm, checkValues bool) {
	for i, expression := range term.MatchExpressions {
		at := field.Key("matchExpressions").Index(i)
		c.name(at.Key("key"), expression.Key, labelKey)
		if oneOf(c, at.Key("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt") {
			c.operands(at.Key("values"), string(expression.Operator), expression.Values)
		}
		if checkValues {
			c.labelValues(at.Key("values"), expression.Values)
		}
	}
	for i, expression := range term.MatchFields {
		c.matchField(field.Key("matchFields").Index(i), expression)
	}
}

func (c *checker) matchField(field source.Field, expression corev1.NodeSelectorRequirement) {
	if !oneOf(c, field.Key("key"), expression.Key, metav1.ObjectNameField) {
		return
	}
	if !oneOf(c, field.Key("operator"), expression.Operator, "In", "NotIn") {
		return
	}
	values := field.Key("values")
	if len(expression.Values) != 1 {
		problem := fmt.Sprintf("has %d values, but matchFields takes exactly one", len(expression.Values))
		c.refuse(values, problem, "write a term for each node, or match kubernetes.io/hostname under matchExpressions")
		return
	}
	c.name(values.Index(0), expression.Values[0], dnsSubdomain)
}

// podAffinity checks affinity and anti-affinity alike.
func (c *checker) podAffinity(field source.Field, affinity *corev1.PodAffinity, podLabels labels.Set) {
	if affinity == nil {
		return
	}
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		c.podTerm(field.Key(required).Index(i), term, podLabels)
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := field.Key(preferred).Index(i)
		between(c, at.Key("weight"), &term.Weight, 1, 100)
		c.podTerm(at.Key("podAffinityTerm"), term.PodAffinityTerm, podLabels)
	}
}

func (c *checker) podTerm(field source.Field, term corev1.PodAffinityTerm, podLabels labels.Set) {
	if term.TopologyKey == "" {
		c.missing(field.Key("topologyKey"), topologyKeyRemedy)
	} else {
		c.name(field.Key("topologyKey"), term.TopologyKey, labelKey)
	}
	c.labelSelector(field.Key("labelSelector"), term.LabelSelector)
	c.labelSelector(field.Key("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		at := field.Key("namespaces").Index(i)
		if namespace == "*" {
			c.refuse(at, `is "*", but namespaces takes no patterns`, "use namespaceSelector: {} for all namespaces")
		} else {
			c.name(at, namespace, dnsLabel)
		}
	}
	if at := field.Key("mismatchLabelKeys"); len(term.MismatchLabelKeys) > 0 && c.gated(at, kube.AffinityLabelKeys) {
		c.labelKeys(at, term.MismatchLabelKeys, term.LabelSelector)
	}
	if at := field.Key("matchLabelKeys"); len(term.MatchLabelKeys) > 0 && c.gated(at, kube.AffinityLabelKeys) {
		c.affinityMatchKeys(at, term, podLabels)
	}
}

func (c *checker) affinityMatchKeys(field source.Field, term corev1.PodAffinityTerm, podLabels labels.Set) {
	if !c.labelKeys(field, term.MatchLabelKeys, term.LabelSelector) {
		return
	}
	for i, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			problem := fmt.Sprintf("is %s, which mismatchLabelKeys lists too", source.Quote(key))
			c.refuse(field.Index(i), problem, "remove it from one of the two")
		}
	}
	c.mergedKeys(field, term.MatchLabelKeys, term.LabelSelector, podLabels)
}
