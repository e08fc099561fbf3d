package validate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) metadata() {
	field := source.Field{"metadata"}
	value := c.object.Value
	c.objectName(field.Key("name"))
	// A namespace that is not written came from a flag, and is no fault of the object.
	namespace := value.GetNamespace()
	if at := field.Key("namespace"); namespace != "" && !dnsLabel.allows(namespace) && !c.isAbsent(at) {
		c.name(at, namespace, dnsLabel)
	}
	c.labels(field.Key("labels"), value.GetLabels())
	c.annotations(field.Key("annotations"), value.GetAnnotations())
	if c.isKind("Pod") {
		c.deletionCost(field.Key("annotations"), value.GetAnnotations())
	}
}

// longestNames are the limits of the kinds whose names end up in labels.
var longestNames = map[string]int{"Job": 63, "CronJob": 52}

func (c *checker) objectName(field source.Field) {
	name := c.object.Value.GetName()
	if name == "" {
		c.missing(field, "give the object a name")
		return
	}
	// The API server completes a generateName, and cuts it to length.
	if name == c.object.Value.GetGenerateName() {
		return
	}
	kind := c.object.Ref.Kind
	if !c.name(field, name, nameSyntaxOf(kind)) {
		return
	}
	if longest, isLimited := longestNames[kind]; isLimited && len(name) > longest {
		problem := fmt.Sprintf("has %d characters, but the name of a %s may have at most %d", len(name), kind, longest)
		c.refuse(field, problem, "shorten the name")
	}
}

func nameSyntaxOf(kind string) nameSyntax {
	switch kind {
	case "StatefulSet":
		return dnsLabel
	case "PodDisruptionBudget":
		return pathSegment
	}
	return dnsSubdomain
}

func (c *checker) labels(field source.Field, labels map[string]string) {
	for _, key := range sortedKeys(labels) {
		if !labelKey.allows(key) {
			c.refuse(field.Key(key), "is not a valid label key", "use "+labelKey.rule)
		} else if !labelValue.allows(labels[key]) {
			c.name(field.Key(key), labels[key], labelValue)
		}
	}
}

func (c *checker) annotations(field source.Field, annotations map[string]string) {
	for _, key := range sortedKeys(annotations) {
		if !labelKey.allows(strings.ToLower(key)) {
			c.refuse(field.Key(key), "is not a valid annotation key", "use "+labelKey.rule)
		}
	}
}

func (c *checker) deletionCost(field source.Field, annotations map[string]string) {
	cost, isSet := annotations[corev1.PodDeletionCost]
	if !isSet {
		return
	}
	if _, err := strconv.ParseInt(cost, 10, 32); err != nil {
		problem := fmt.Sprintf("is %s, but must hold a whole number", source.Quote(cost))
		c.refuse(field.Key(corev1.PodDeletionCost), problem, `write one in quotes, such as "-10"`)
	}
}

// sortedKeys allocates nothing for an empty map, which most are.
func sortedKeys[K ~string, V any](m map[K]V) []K {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}
