package validate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/source"
)

// syntax is one of the forms that Kubernetes requires of names.
type syntax struct {
	name, rule string
	complaints func(string) []string
}

const labelCharacters = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`

var (
	labelKey = syntax{
		"label key",
		`an optional lower-case domain and "/", then ` + labelCharacters,
		content.IsLabelKey,
	}
	labelValue = syntax{"label value", labelCharacters, content.IsLabelValue}
	dnsLabel   = syntax{
		"name",
		`at most 63 lower-case letters, digits and "-", with a letter or digit at each end`,
		content.IsDNS1123Label,
	}
	dnsName = syntax{
		"name",
		`at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end`,
		content.IsDNS1123Subdomain,
	}
	prefixed = syntax{"name", labelKey.rule, content.IsLabelKey}
	pathName = syntax{"name", `a name without "/" and "%"`, content.IsPathSegmentName}
	portName = syntax{
		"port name",
		`at most 15 lower-case letters, digits and single inner hyphens, with at least one letter`,
		validation.IsValidPortName,
	}
)

func (s syntax) allows(text string) bool {
	return isPlainName(text) && s.name != portName.name || len(s.complaints(text)) == 0
}

// isPlainName spares most names the regular expressions: all forms but a
// port's allow lower-case words that hyphens join.
func isPlainName(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c < 'a' || c > 'z') && (c < '0' || c > '9') && (c != '-' || i == 0 || i == len(text)-1) {
			return false
		}
	}
	return text != "" && len(text) <= content.DNS1123LabelMaxLength
}

// named checks a name that must be given.
func (c *checker) named(field source.Field, text string, form syntax) bool {
	switch {
	case form.allows(text):
		return true
	case text == "":
		c.missing(field, "give it a "+form.name)
	default:
		c.refuse(field, fmt.Sprintf("is %s, which is not a valid %s", source.Quote(text), form.name), "use "+form.rule)
	}
	return false
}

// namedIfSet checks a name that may be empty.
func (c *checker) namedIfSet(field source.Field, text string, form syntax) {
	if text != "" {
		c.named(field, text, form)
	}
}

func (c *checker) labels(field source.Field, labels map[string]string) {
	for _, key := range sortedKeys(labels) {
		if !labelKey.allows(key) {
			c.refuse(field.Key(key), "is not a valid label key", "use "+labelKey.rule)
		} else if !labelValue.allows(labels[key]) {
			c.named(field.Key(key), labels[key], labelValue)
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
	if cost, set := annotations[corev1.PodDeletionCost]; set {
		if _, err := strconv.ParseInt(cost, 10, 32); err != nil {
			c.refuse(
				field.Key(corev1.PodDeletionCost),
				fmt.Sprintf("is %s, but must hold a whole number", source.Quote(cost)),
				`write one in quotes, such as "-10"`,
			)
		}
	}
}

func sortedKeys[K ~string, V any](m map[K]V) []K {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}

// longestNames are the limits of the kinds whose names end up in labels.
var longestNames = map[string]int{"Job": 63, "CronJob": 52}

func (c *checker) metadata() {
	metadata := source.Field{"metadata"}
	value := c.object.Value
	kind := c.object.Ref.Kind
	field := metadata.Key("name")
	name := value.GetName()
	form := dnsName
	switch kind {
	case "StatefulSet":
		form = dnsLabel
	case "PodDisruptionBudget":
		form = pathName
	}
	switch longest := longestNames[kind]; {
	case name == "":
		c.missing(field, "give the object a name")
	case name == value.GetGenerateName():
		// The API server completes the prefix, and cuts it to length.
	case c.named(field, name, form) && longest > 0 && len(name) > longest:
		c.refuse(
			field,
			fmt.Sprintf("has %d characters, but that of a %s may have %d", len(name), kind, longest),
			"shorten the name",
		)
	}
	if namespace := value.GetNamespace(); namespace != "" && !dnsLabel.allows(namespace) &&
		!c.lacks(metadata.Key("namespace")) {
		c.named(metadata.Key("namespace"), namespace, dnsLabel)
	}
	c.labels(metadata.Key("labels"), value.GetLabels())
	c.annotations(metadata.Key("annotations"), value.GetAnnotations())
	if kind == "Pod" {
		c.deletionCost(metadata.Key("annotations"), value.GetAnnotations())
	}
}
