package source

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// credentialName is how the names of keys, variables and flags end that hold a credential.
const credentialName = `(?i:pass(word|wd|phrase)?|pwd?|secret|token|credentials?|(api|access|private|secret|license|licence)[-_]?key|dsn|connection[-_]?string)`

var (
	secretKind = lazyRegexp(`kind["']?\s*:?\s*["']?Secret(List)?\b|\bstringData\b|\bsecretGenerator\b`)
	// credential matches "password: x", "--token x" and "DB_HOST=x".
	credential = lazyRegexp(
		credentialName + `["']?\s*[:=]\s*[^\s{\[]|--[\w-]*` + credentialName + `["']?[\s,]+\S|\b[A-Z][A-Z0-9]*_[A-Z0-9_]+["']?\s*[:=]\s*[^\s=-]`,
	)
	// secretInFlow matches a collection of secrets that starts on its key's line.
	secretInFlow = lazyRegexp(
		`(?:(?i:env\w*|literals|stringData)|` + credentialName + `s?)["']?\s*:\s*(?:[\[{]\s*[^\s\]{}]|\[\s*\{|\S*=)`,
	)
	// secretParent matches the keys below which any value may be secret.
	secretParent = lazyRegexp(
		`(?i:env(s|_?vars?|_?variables|ironment)?|^literals|^stringData|^secrets|^args|^command)$|` + credentialName + `$`,
	)
	credentialKey = lazyRegexp(credentialName + `["']?$`)
	leadingKey    = lazyRegexp(`^[\s-]*["']?([\w./-]+)["']?\s*:(?:\s|$)`)
	// harmless matches a line without a value, with one too short to be a secret, or with the name of a variable.
	harmless = lazyRegexp(
		`^[\s-]*(?:["']?[\w./-]+["']?\s*:\s*(?:\d{0,3}|true|false|\{\}?|\[\]?)|["']?name["']?\s*:\s*["']?[\w.-]+["']?|[\]}]*),?\s*$`,
	)

	userInfo = lazyRegexp(
		`(?i)(ssh://[^/@:\s]*):[^/@\s]*(@)|\b((?:git\+)?ssh://[^/@:\s]*@|[a-z][a-z0-9+]*://)(?:[^/\s]*@|[^/\s:]*:[^/\n]*@)?`,
	)
	query = lazyRegexp(`(\w/[^\s"'?]*\?)[^\s"']*=[^\s"']*`)
	// gitQuery is the query of a kustomization's base, which only names a version.
	gitQuery = lazyRegexp(`\?(?:(?:ref|version|timeout|submodules)=[^&]*&?)+$`)
)

// WithoutLogins leaves the user and the password out of every address in a text.
func WithoutLogins(text string) string { return userInfo().ReplaceAllString(text, "$1$2$3") }

// Redact also leaves out the queries, which often are tokens.
func Redact(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	return query().ReplaceAllStringFunc(WithoutLogins(text), func(address string) string {
		if gitQuery().MatchString(address) {
			return address
		}
		return query().ReplaceAllString(address, "$1…")
	})
}

// MayHoldSecret reports whether a text has a Secret or its generator. It need not parse.
func MayHoldSecret(text string) bool {
	return (strings.Contains(text, "ecret") || strings.Contains(text, "stringData")) && secretKind().MatchString(text)
}

// IsSecretField reports whether the keys on the way to a value say that it may be secret.
func IsSecretField(field Field) bool { return slices.ContainsFunc(field, secretParent().MatchString) }

// LooksSecret reports whether a line shows a credential, whatever stands around it.
func LooksSecret(line string) bool {
	line = strings.ReplaceAll(line, "automountServiceAccountToken", "")
	return credential().MatchString(line) || secretInFlow().MatchString(line) || Redact(line) != line
}

// IsSecretLine judges a line, counted from 0, by its text and by the keys that it is
// indented under. So it also serves for a template, and for YAML that does not parse.
func IsSecretLine(lines []string, at int) bool {
	line := lines[at]
	if LooksSecret(line) {
		return true
	}
	if harmless().MatchString(line) {
		return false
	}
	parents := parentKeys(lines, at)
	if IsSecretField(parents) || slices.Contains(parents, "data") && slices.ContainsFunc(lines, MayHoldSecret) {
		return true
	}
	// A flag, a parameter or a patch says on one line what the next one holds.
	if at > 0 && credentialKey().MatchString(strings.TrimRight(lines[at-1], " ,")) {
		return true
	}
	ofVariable := len(parents) > 0 && strings.HasSuffix(strings.ToLower(parents[0]), "containers") ||
		slices.ContainsFunc(
			lines[max(at-2, 0):min(at+3, len(lines))],
			func(near string) bool { return strings.Contains(near, "/env") },
		)
	return ofVariable && strings.Contains(line, "value")
}

// parentKeys lists the keys that a line is indented under, the nearest first.
func parentKeys(lines []string, at int) (keys Field) {
	// The dash of an item counts as indentation, since a list may stand in line with its key.
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
	indent := indentOf(lines[at])
	for _, line := range slices.Backward(lines[:at]) {
		if indent == 0 || isMarker(line, "---") {
			break
		}
		if indentOf(line) >= indent {
			continue
		}
		if match := leadingKey().FindStringSubmatch(line); match != nil {
			keys, indent = append(keys, match[1]), indentOf(line)
		}
	}
	return keys
}

// SecretLines gives the numbers of a file's lines that no report may show.
func SecretLines(text string) map[int]bool {
	secret := map[int]bool{}
	lines := strings.Split(text, "\n")
	for _, document := range SplitText("", text) {
		if tree, err := document.Parse(); err == nil {
			markSecrets(tree.Root, secret)
		}
	}
	for at := range lines {
		secret[at+1] = secret[at+1] || IsSecretLine(lines, at)
	}
	return secret
}

// markSecrets notes the lines on which a Secret's values, a generator's literals or the
// values of environment variables start. It sees what flow style and aliases hide from IsSecretLine.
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

// markVariable takes all of an item for its value, but for its name and a reference.
func markVariable(item *yaml.Node, lines map[int]bool) {
	if item.Kind != yaml.MappingNode {
		markAll(item, lines)
	}
	for key, value := range Pairs(item) {
		if key.Value != "name" && (key.Value != "valueFrom" || value.Kind != yaml.MappingNode) {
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
