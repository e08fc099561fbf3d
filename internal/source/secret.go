package source

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// credentialName matches the end of the name of a key, variable or flag that holds a credential.
const credentialName = `(?i:pass(word|wd|phrase)?|pwd?|secret|token|credentials?|` +
	`(api|access|private|secret|license|licence)[-_]?key|dsn|connection[-_]?string)`

var (
	secretKind = anyOf(`kind["']?\s*:?\s*["']?Secret(List)?\b`, `\bstringData\b`, `\bsecretGenerator\b`)
	credential = anyOf(
		credentialName+`["']?\s*[:=]\s*[^\s{\[]`,            // password: x
		`--[\w-]*`+credentialName+`["']?[\s,]+\S`,           // --token x
		`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+["']?\s*[:=]\s*[^\s=-]`, // DB_HOST=x
	)
	// inlineSecrets matches a collection of secrets that starts on its key's line, as in "env: [{".
	inlineSecrets = lazyRegexp(`(?:(?i:env\w*|literals|stringData)|` + credentialName + `s?)["']?\s*:\s*` +
		`(?:[\[{]\s*[^\s\]{}]|\[\s*\{|\S*=)`)
	// secretParent matches the keys below which any value may be secret.
	secretParent = anyOf(
		`(?i:env(s|_?vars?|_?variables|ironment)?|^literals|^stringData|^secrets|^args|^command)$`,
		credentialName+`$`,
	)
	endsInCredentialName = lazyRegexp(credentialName + `["']?$`)
	leadingKey           = lazyRegexp(`^[\s-]*["']?([\w./-]+)["']?\s*:(?:\s|$)`)
	harmlessLine         = lazyRegexp(`^[\s-]*(?:` + shortValue + `|` + nameEntry + `|` + closingBrackets + `),?\s*$`)
)

// These are the lines that cannot hold a secret, wherever they stand.
const (
	shortValue      = `["']?[\w./-]+["']?\s*:\s*(?:\d{0,3}|true|false|\{\}?|\[\]?)`
	nameEntry       = `["']?name["']?\s*:\s*["']?[\w.-]+["']?`
	closingBrackets = `[\]}]*`
)

func anyOf(patterns ...string) func() *regexp.Regexp { return lazyRegexp(strings.Join(patterns, "|")) }

// MayHoldSecret reports whether a text has a Secret or its generator. The text need not be valid YAML.
func MayHoldSecret(text string) bool {
	// This spares most texts the regular expression.
	hasKeyword := strings.Contains(text, "ecret") || strings.Contains(text, "stringData")
	return hasKeyword && secretKind().MatchString(text)
}

// IsSecretField reports whether the keys on the way to a value say that it may be secret.
func IsSecretField(field Field) bool { return slices.ContainsFunc(field, secretParent().MatchString) }

// LooksSecret reports whether a line shows a credential, whatever stands around it.
func LooksSecret(line string) bool {
	line = strings.ReplaceAll(line, "automountServiceAccountToken", "")
	return credential().MatchString(line) || inlineSecrets().MatchString(line) || Redact(line) != line
}

// IsSecretLine judges a line, counted from 0, by its text and by the keys that it is
// indented under. So it also serves for a template, and for YAML that does not parse.
func IsSecretLine(lines []string, at int) bool {
	line := lines[at]
	if LooksSecret(line) {
		return true
	}
	if harmlessLine().MatchString(line) {
		return false
	}
	parents := parentKeys(lines, at)
	if IsSecretField(parents) {
		return true
	}
	if slices.Contains(parents, "data") && slices.ContainsFunc(lines, MayHoldSecret) {
		return true
	}
	// A flag, a parameter or a patch says on one line what the next one holds.
	if at > 0 && endsInCredentialName().MatchString(strings.TrimRight(lines[at-1], " ,")) {
		return true
	}
	return strings.Contains(line, "value") && mayBeVariable(lines, at, parents)
}

// mayBeVariable finds the environment variables that no env key stands above: those that a
// template puts into a container, and those that a JSON patch adds by a path with /env.
func mayBeVariable(lines []string, at int, parents Field) bool {
	if len(parents) > 0 && strings.HasSuffix(strings.ToLower(parents[0]), "containers") {
		return true
	}
	const reach = 2
	nearby := lines[max(at-reach, 0):min(at+reach+1, len(lines))]
	return slices.ContainsFunc(nearby, func(line string) bool { return strings.Contains(line, "/env") })
}

// parentKeys lists the keys that a line is indented under, the nearest first.
func parentKeys(lines []string, at int) (keys Field) {
	// The dash of an item counts as indentation, since a list may stand in line with its key.
	depthOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
	depth := depthOf(lines[at])
	for _, line := range slices.Backward(lines[:at]) {
		if depth == 0 || isMarker(line, "---") {
			break
		}
		if depthOf(line) >= depth {
			continue
		}
		if match := leadingKey().FindStringSubmatch(line); match != nil {
			keys = append(keys, match[1])
			depth = depthOf(line)
		}
	}
	return keys
}

// SecretLines gives the numbers of a file's lines that no report may show.
func SecretLines(text string) map[int]bool {
	secret := map[int]bool{}
	for _, document := range SplitText("", text) {
		if tree, err := document.Parse(); err == nil {
			markSecrets(tree.Root, secret)
		}
	}
	lines := strings.Split(text, "\n")
	for at := range lines {
		number := at + 1
		secret[number] = secret[number] || IsSecretLine(lines, at)
	}
	return secret
}

// secretFields are where a Secret or a SecretList may hold its values.
var secretFields = []Field{{"data"}, {"stringData"}, {"metadata", "annotations"}, {"items"}}

// markSecrets notes the lines on which a Secret's values, a generator's literals or the values
// of environment variables start. Unlike IsSecretLine, it sees through flow style and aliases.
func markSecrets(node *yaml.Node, lines map[int]bool) {
	if kind := GetString(node, "kind"); kind == "Secret" || kind == "SecretList" {
		for _, field := range secretFields {
			markAll(Get(node, field...), lines)
		}
	}
	for key, value := range Pairs(node) {
		for _, item := range Elements(value) {
			if key.Value == "secretGenerator" {
				markAll(Get(item, "literals"), lines)
			} else if secretParent().MatchString(key.Value) {
				markVariable(item, lines)
			}
		}
	}
	for _, below := range node.Content {
		if len(below.Content) > 0 {
			markSecrets(below, lines)
		}
	}
}

// markVariable marks all of an item in a list such as env, except its name and its valueFrom.
func markVariable(item *yaml.Node, lines map[int]bool) {
	if item.Kind != yaml.MappingNode {
		markAll(item, lines)
		return
	}
	for key, value := range Pairs(item) {
		isReference := key.Value == "valueFrom" && value.Kind == yaml.MappingNode
		if key.Value != "name" && !isReference {
			markAll(value, lines)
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
