package helm

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/source"
)

// shortestSecret keeps values such as "no" from being struck out of a sentence.
const shortestSecret = 4

// iterated matches the one error of Go's templates that quotes a value by itself.
var iterated = regexp.MustCompile(`(?s)(range can't iterate over) .*`)

// withoutSecrets strikes the values that may be secret out of a template's error, which may quote any.
func (r *Release) withoutSecrets(message string) string {
	secrets := secretsIn(r.values(), false)
	for _, layer := range r.request.Values {
		if layer.Secret {
			values, _ := parseValues(layer.YAML) // The release was made from it.
			_, set, _ := strings.Cut(layer.Set, "=")
			secrets = append(append(secrets, set), secretsIn(values, true)...)
		}
	}
	// One secret may hold another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) < shortestSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(secret))} {
			message = strikeOut(message, form)
		}
	}
	return iterated.ReplaceAllString(message, "$1 a value that is no list or mapping")
}

// strikeOut spares the longer words and the paths that a secret such as "image" is a part of.
func strikeOut(message, secret string) string {
	if !strings.Contains(message, secret) || !utf8.ValidString(secret) {
		return strings.ReplaceAll(message, secret, "***")
	}
	return regexp.MustCompile(`(^|[^\w.])`+regexp.QuoteMeta(secret)+`($|\W)`).ReplaceAllString(message, "${1}***${2}")
}

// secretsIn lists the strings below the keys that name a secret or, with all, every string.
func secretsIn(value any, all bool) (secrets []string) {
	switch value := value.(type) {
	case string:
		if all || source.LooksSecret(value) {
			secrets = append(secrets, value)
		}
	case []any:
		for _, item := range value {
			secrets = append(secrets, secretsIn(item, all)...)
		}
	case map[string]any:
		for key, below := range value {
			// The name of a variable or of a Secret helps to find the fault.
			if key != "name" {
				secrets = append(secrets, secretsIn(below, all || source.IsSecretField(source.Field{key}))...)
			}
		}
	}
	return secrets
}
