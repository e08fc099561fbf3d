package validate

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) labelSelector(field source.Field, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	c.labels(field.Key("matchLabels"), selector.MatchLabels)
	for i, expression := range selector.MatchExpressions {
		at := field.Key("matchExpressions").Index(i)
		c.name(at.Key("key"), expression.Key, labelKey)
		if oneOf(c, at.Key("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist") {
			c.operands(at.Key("values"), string(expression.Operator), expression.Values)
		}
		c.labelValues(at.Key("values"), expression.Values)
	}
}

func (c *checker) labelValues(field source.Field, values []string) {
	for i, value := range values {
		c.name(field.Index(i), value, labelValue)
	}
}

// operands checks that an operator has as many values as it takes.
func (c *checker) operands(field source.Field, operator string, values []string) {
	switch operator {
	case "In", "NotIn":
		if len(values) == 0 {
			c.missing(field, "list the values for "+operator+", or use Exists or DoesNotExist")
		}
	case "Exists", "DoesNotExist":
		if len(values) > 0 {
			problem := "is set, but the operator " + operator + " takes no values"
			c.refuse(field, problem, "remove the values, or use In or NotIn")
		}
	case "Gt", "Lt":
		if len(values) != 1 {
			problem := fmt.Sprintf("has %d values, but the operator %s takes exactly one", len(values), operator)
			c.refuse(field, problem, "give it one number, in quotes")
		}
	}
}

// workloadSelector checks the selector by which a workload finds its pods.
func (c *checker) workloadSelector(spec source.Field, selector *metav1.LabelSelector, podLabels labels.Set) {
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.missing(spec.Key("selector"), "set matchLabels to labels of the pod template")
		return
	}
	c.selectsTemplate(spec, selector, podLabels)
}

// selectsTemplate checks a workload's selector, and that it matches the labels of the pod template.
func (c *checker) selectsTemplate(spec source.Field, selector *metav1.LabelSelector, podLabels labels.Set) {
	field := spec.Key("selector")
	labelsField := spec.Key("template", "metadata", "labels")
	c.labelSelector(field, selector)
	// This spares the usual selector from being compiled, which validates it again.
	if len(selector.MatchExpressions) == 0 && hasLabels(podLabels, selector.MatchLabels) {
		return
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || compiled.Matches(podLabels) || !c.isKnown(labelsField) {
		return
	}
	if len(podLabels) == 0 {
		wanted := source.Clip(compiled.String())
		c.missing(labelsField, "give the pod template the labels that the selector asks for: "+wanted)
		return
	}
	c.refuseMismatch(field, compiled.String(), podLabels)
}

func hasLabels(own labels.Set, wanted map[string]string) bool {
	for key, value := range wanted {
		if ownValue, isSet := own[key]; !isSet || ownValue != value {
			return false
		}
	}
	return true
}

func (c *checker) refuseMismatch(field source.Field, selector string, podLabels labels.Set) {
	const format = "asks for %s, but the pod template has the labels %s"
	problem := fmt.Sprintf(format, source.Clip(selector), source.Clip(podLabels.String()))
	c.refuse(field, problem, "make the selector match the template's labels")
}
