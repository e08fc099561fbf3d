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
		c.named(at.Key("key"), expression.Key, labelKey)
		if oneOf(c, at.Key("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist") {
			c.operands(at.Key("values"), string(expression.Operator), expression.Values)
		}
		c.labelValues(at.Key("values"), expression.Values)
	}
}

func (c *checker) labelValues(field source.Field, values []string) {
	for i, value := range values {
		c.named(field.Index(i), value, labelValue)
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
			c.refuse(
				field,
				"is set, but the operator "+operator+" takes no values",
				"remove the values, or use In or NotIn",
			)
		}
	default:
		if len(values) != 1 {
			c.refuse(
				field,
				fmt.Sprintf("has %d values, but the operator %s takes exactly one", len(values), operator),
				"give it one number, in quotes",
			)
		}
	}
}

// ownSelector checks the selector by which a workload finds its pods.
func (c *checker) ownSelector(spec source.Field, selector *metav1.LabelSelector, podLabels map[string]string) {
	field := spec.Key("selector")
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.missing(field, "set matchLabels to labels of the pod template")
		return
	}
	c.selectsTemplate(spec, selector, podLabels)
}

func (c *checker) selectsTemplate(spec source.Field, selector *metav1.LabelSelector, podLabels map[string]string) {
	field := spec.Key("selector")
	labelsField := spec.Key("template", "metadata", "labels")
	c.labelSelector(field, selector)
	matches := len(selector.MatchExpressions) == 0
	for key, value := range selector.MatchLabels {
		own, set := podLabels[key]
		matches = matches && set && own == value
	}
	if matches || !c.decided(labelsField) {
		return
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	switch {
	case err != nil || compiled.Matches(labels.Set(podLabels)):
	case len(podLabels) == 0:
		c.missing(
			labelsField,
			"give the pod template the labels that the selector asks for: "+source.Clip(compiled.String()),
		)
	default:
		c.missesTemplate(field, compiled.String(), podLabels)
	}
}

func (c *checker) missesTemplate(field source.Field, selector string, podLabels labels.Set) {
	c.refuse(
		field,
		fmt.Sprintf(
			"asks for %s, but the pod template has the labels %s",
			source.Clip(selector),
			source.Clip(podLabels.String()),
		),
		"make the selector match the template's labels",
	)
}
