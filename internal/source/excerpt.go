package source

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// longestExcerpt is in characters. A longer line is cut at its end, so that
// columns still hold, and a place beyond the cut has no excerpt.
const longestExcerpt = 240

var (
	secretKind = lazyRegexp(`kind["']?\s*:?\s*["']?Secret(List)?\b|\bstringData\b|\bsecretGenerator\b`)
	credential = lazyRegexp(`(?i)(password|passwd|secret|token|api_?key|access_?key|private_?key)["']?\s*[:=]\s*[^\s{\[]`)
	envKey     = lazyRegexp(`\benv["']?\s*:\s*\[`)
	valueKey   = lazyRegexp(`\bvalue\b`)
)

// mayHoldSecret judges by the text alone, so it also serves where that does
// not parse.
func (d Document) mayHoldSecret() bool {
	return (strings.Contains(d.Text, "ecret") || strings.Contains(d.Text, "stringData")) && secretKind().MatchString(d.Text)
}

// hasCredential spots a line such as "password: x" in any kind of file.
func hasCredential(line string) bool {
	return credential().MatchString(strings.ReplaceAll(line, "automountServiceAccountToken", ""))
}

// LooksSecret reports whether lines of unknown meaning should stay out of a
// report: they name a Secret, a credential or an environment variable's value.
func LooksSecret(text string) bool {
	return secretKind().MatchString(text) || hasCredential(text) || envKey().MatchString(text) && valueKey().MatchString(text)
}

// unparsedExcerpt is the excerpt for a place whose meaning is not known.
func (d Document) unparsedExcerpt(at Location) string {
	if d.mayHoldSecret() {
		return ""
	}
	return d.plainExcerpt(at)
}

// plainExcerpt is unparsedExcerpt for a document that holds no Secret.
func (d Document) plainExcerpt(at Location) string {
	if at.Column > longestExcerpt || at.Line == d.Line && d.indent > 0 {
		return ""
	}
	line := clip(d.line(at.Line), longestExcerpt)
	if hasCredential(line) || strings.Contains(d.Text, "env") && valueKey().MatchString(line) {
		return ""
	}
	return line
}

// markSecrets notes the lines on which a Secret's values, a generator's
// literals or the values of environment variables start.
func markSecrets(node *yaml.Node, lines map[int]bool) {
	if kind := GetString(node, "kind"); node.Kind == yaml.MappingNode && (kind == "Secret" || kind == "SecretList") {
		for _, part := range []Field{{"data"}, {"stringData"}, {"metadata", "annotations"}, {"items"}} {
			markAll(Get(node, part...), lines)
		}
	}
	for key, value := range Pairs(node) {
		for _, item := range Elements(value) {
			if key.Value == "secretGenerator" {
				markAll(Get(item, "literals"), lines)
			} else if strings.Contains(strings.ToLower(key.Value), "env") {
				markAll(Get(item, "value"), lines)
			}
		}
	}
	for _, below := range node.Content {
		if len(below.Content) > 0 {
			markSecrets(below, lines)
		}
	}
}

func markAll(node *yaml.Node, lines map[int]bool) {
	if node == nil {
		return
	}
	lines[node.Line] = true
	for _, below := range node.Content {
		markAll(below, lines)
	}
}
