package validate

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/source"
)

// nameSyntax is one of the forms that Kubernetes requires of names.
type nameSyntax struct {
	// noun and rule are for messages.
	noun, rule string
	// complaints is the API server's own check.
	complaints func(string) []string
	// refusesPlainNames is set if some names that isPlainName accepts are not valid.
	refusesPlainNames bool
}

const (
	labelCharacters = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
	labelKeyRule    = `an optional lower-case domain and "/", then ` + labelCharacters
)

var (
	labelKey      = nameSyntax{noun: "label key", rule: labelKeyRule, complaints: content.IsLabelKey}
	labelValue    = nameSyntax{noun: "label value", rule: labelCharacters, complaints: content.IsLabelValue}
	qualifiedName = nameSyntax{noun: "name", rule: labelKeyRule, complaints: content.IsLabelKey}
	pathSegment   = nameSyntax{noun: "name", rule: `a name without "/" and "%"`, complaints: content.IsPathSegmentName}

	dnsLabel = nameSyntax{
		noun:       "name",
		rule:       `at most 63 lower-case letters, digits and "-", with a letter or digit at each end`,
		complaints: content.IsDNS1123Label,
	}
	dnsSubdomain = nameSyntax{
		noun:       "name",
		rule:       `at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end`,
		complaints: content.IsDNS1123Subdomain,
	}
	portName = nameSyntax{
		noun:              "port name",
		rule:              `at most 15 lower-case letters, digits and single inner hyphens, with at least one letter`,
		complaints:        validation.IsValidPortName,
		refusesPlainNames: true,
	}
)

func (s nameSyntax) allows(name string) bool {
	if !s.refusesPlainNames && isPlainName(name) {
		return true
	}
	return len(s.complaints(name)) == 0
}

// isPlainName recognizes lower-case words that hyphens join. It spares most names the regular expressions.
func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		isLetter := 'a' <= c && c <= 'z'
		isDigit := '0' <= c && c <= '9'
		isInnerHyphen := c == '-' && i > 0 && i < len(name)-1
		if !isLetter && !isDigit && !isInnerHyphen {
			return false
		}
	}
	return name != "" && len(name) <= content.DNS1123LabelMaxLength
}

// name checks a name that must be given, and reports whether it is valid.
func (c *checker) name(field source.Field, name string, syntax nameSyntax) bool {
	if syntax.allows(name) {
		return true
	}
	if name == "" {
		c.missing(field, "give it a "+syntax.noun)
	} else {
		problem := fmt.Sprintf("is %s, which is not a valid %s", source.Quote(name), syntax.noun)
		c.refuse(field, problem, "use "+syntax.rule)
	}
	return false
}

// optionalName checks a name that may be empty.
func (c *checker) optionalName(field source.Field, name string, syntax nameSyntax) {
	if name != "" {
		c.name(field, name, syntax)
	}
}

// unique refuses a name that seen already holds, and adds it otherwise.
func (c *checker) unique(field source.Field, name string, seen map[string]bool) {
	if name != "" && seen[name] {
		c.refuse(field, "is "+source.Quote(name)+", which is already taken", "rename or remove one of the two")
	}
	seen[name] = true
}
