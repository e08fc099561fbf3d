package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// nodeValuesCheckedSince is the first release known to refuse a required term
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
		c.named(at.Key("key"), expression.Key, labelKey)
		if oneOf(c, at.Key("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt") {
			c.operands(at.Key("values"), string(expression.Operator), expression.Values)
		}
		if checkValues {
			c.labelValues(at.Key("values"), expression.Values)
		}
	}
	for i, expression := range term.MatchFields {
		at := field.Key("matchFields").Index(i)
		if !oneOf(c, at.Key("key"), expression.Key, metav1.ObjectNameField) ||
			!oneOf(c, at.Key("operator"), expression.Operator, "In", "NotIn") {
			continue
		}
		if len(expression.Values) == 1 {
			c.named(at.Key("values").Index(0), expression.Values[0], dnsName)
		} else {
			c.refuse(
				at.Key("values"),
				fmt.Sprintf("has %d values, but matchFields takes exactly one", len(expression.Values)),
				"write a term for each node, or match kubernetes.io/hostname under matchExpressions",
			)
		}
	}
}

// podAffinity checks affinity and anti-affinity alike.
func (c *checker) podAffinity(field source.Field, affinity *corev1.PodAffinity, podLabels map[string]string) {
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

func (c *checker) podTerm(field source.Field, term corev1.PodAffinityTerm, podLabels map[string]string) {
	if term.TopologyKey == "" {
		c.missing(field.Key("topologyKey"), topologyKeyRemedy)
	} else {
		c.named(field.Key("topologyKey"), term.TopologyKey, labelKey)
	}
	c.labelSelector(field.Key("labelSelector"), term.LabelSelector)
	c.labelSelector(field.Key("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		at := field.Key("namespaces").Index(i)
		if namespace == "*" {
			c.refuse(at, `is "*", but namespaces takes no patterns`, "use namespaceSelector: {} for all namespaces")
		} else {
			c.named(at, namespace, dnsLabel)
		}
	}
	match := field.Key("matchLabelKeys")
	mismatch := field.Key("mismatchLabelKeys")
	if len(term.MismatchLabelKeys) > 0 && c.has(mismatch, kube.AffinityLabelKeys) {
		c.labelKeys(mismatch, term.MismatchLabelKeys, term.LabelSelector)
	}
	if len(term.MatchLabelKeys) == 0 || !c.has(match, kube.AffinityLabelKeys) ||
		!c.labelKeys(match, term.MatchLabelKeys, term.LabelSelector) {
		return
	}
	for i, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			c.refuse(
				match.Index(i),
				fmt.Sprintf("is %s, which mismatchLabelKeys lists too", source.Quote(key)),
				"remove it from one of the two",
			)
		}
	}
	c.mergedKeys(match, term.MatchLabelKeys, term.LabelSelector, podLabels)
}

const topologyKeyRemedy = "name a node label, such as kubernetes.io/hostname or topology.kubernetes.io/zone"

// labelKeys checks matchLabelKeys or mismatchLabelKeys, and reports whether
// they have a selector to add to.
func (c *checker) labelKeys(field source.Field, keys []string, selector *metav1.LabelSelector) bool {
	if selector == nil {
		if c.decided(field[:len(field)-1]) {
			c.refuse(field, "is set, but there is no labelSelector to add to", "add a labelSelector; {} will do")
		}
		return false
	}
	for i, key := range keys {
		c.named(field.Index(i), key, labelKey)
	}
	return true
}

// mergedKeys refuses a key of matchLabelKeys that the selector has twice. When
// a Pod is created, each key that it has a label for is added to the selector.
func (c *checker) mergedKeys(
	field source.Field,
	keys []string,
	selector *metav1.LabelSelector,
	podLabels map[string]string,
) {
	for i, key := range keys {
		written := selectorUses(selector, key)
		_, labelled := podLabels[key]
		repeated := func() { c.keyInSelector(field.Index(i), key) }
		switch {
		case written > 1 && !c.isDumped():
			repeated()
		case !labelled && !c.addsLabel(key), c.object.Ref.Kind == "Pod" && c.isDumped():
		case written == 1:
			c.forPods(repeated)
		case slices.Contains(keys[:i], key):
			c.forPods(
				func() { c.refuse(field.Index(i), "is "+source.Quote(key)+", which is listed twice", "list it once") },
			)
		}
	}
}

// addsLabel reports whether the object's controller gives its pods this label.
func (c *checker) addsLabel(key string) bool {
	kind := c.object.Ref.Kind
	return key == "pod-template-hash" && kind == "Deployment" ||
		key == "controller-revision-hash" && (kind == "StatefulSet" || kind == "DaemonSet")
}

func (c *checker) keyInSelector(field source.Field, key string) {
	c.refuse(
		field,
		fmt.Sprintf("is %s, which labelSelector already uses", source.Quote(key)),
		"remove it from matchLabelKeys or from the selector",
	)
}

func selectorUses(selector *metav1.LabelSelector, key string) int {
	uses := 0
	if _, set := selector.MatchLabels[key]; set {
		uses++
	}
	for _, expression := range selector.MatchExpressions {
		if expression.Key == key {
			uses++
		}
	}
	return uses
}
