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

// shortestSecret keeps values such as "no" from being masked in a sentence.
const shortestSecret = 4

// rangeError matches the one error of Go's templates that quotes a value by itself.
var rangeError = regexp.MustCompile(`(?s)(range can't iterate over) .*`)

// withoutSecrets masks the values that may be secret in a template's error, which may quote any value.
func (r *Release) withoutSecrets(message string) string {
	secrets := r.secrets()
	// The longest go first, as one secret may hold another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) < shortestSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		escaped := quoted[1 : len(quoted)-1]
		encoded := base64.StdEncoding.EncodeToString([]byte(secret))
		for _, form := range []string{secret, escaped, encoded} {
			message = mask(message, form)
		}
	}
	return rangeError.ReplaceAllString(message, "$1 a value that is no list or mapping")
}

// secrets lists the values that look secret, and all those that come from a Secret.
func (r *Release) secrets() []string {
	secrets := secretsIn(r.values(), false)
	for _, layer := range r.request.Values {
		if layer.Secret {
			values, _ := parseValues(layer.YAML) // It parsed when the release was prepared.
			_, setValue, _ := strings.Cut(layer.Set, "=")
			secrets = append(secrets, setValue)
			secrets = append(secrets, secretsIn(values, true)...)
		}
	}
	return secrets
}

// mask replaces a secret where it stands alone. It spares the longer words and
// the paths that a secret such as "image" is a part of.
func mask(message, secret string) string {
	// A pattern is not worth compiling for a secret that is absent, and cannot hold invalid UTF-8.
	if !strings.Contains(message, secret) || !utf8.ValidString(secret) {
		return strings.ReplaceAll(message, secret, "***")
	}
	standingAlone := regexp.MustCompile(`(^|[^\w.])` + regexp.QuoteMeta(secret) + `($|\W)`)
	return standingAlone.ReplaceAllString(message, "${1}***${2}")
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
				allBelow := all || source.IsSecretField(source.Field{key})
				secrets = append(secrets, secretsIn(below, allBelow)...)
			}
		}
	}
	return secrets
}
