package source

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Describe names a value for a message: "three" with its quotes, 3, a list.
func Describe(node *yaml.Node) string {
	switch TypeOf(node) {
	case Null:
		return "empty"
	case Mapping:
		return "a mapping"
	case Sequence:
		return "a list"
	case String:
		return Quote(node.Value)
	default:
		return Clip(node.Value)
	}
}

// Quote puts a user's text, clipped, in quotes for a message.
func Quote(text string) string { return strconv.Quote(Clip(text)) }

// Clip shortens a user's text to a length that suits a message, and redacts its URLs.
func Clip(text string) string {
	const longest = 80
	return clip(Redact(text), longest)
}

func clip(text string, characters int) string {
	for at := range text {
		if characters == 0 {
			return text[:at] + "…"
		}
		characters--
	}
	return text
}

const (
	// sshPassword keeps the user of an SSH URL, which is no secret, in groups 1 and 2.
	sshPassword = `(ssh://[^/@:\s]*):[^/@\s]*(@)`
	// urlStart is group 3: a scheme, with its user in the case of SSH.
	urlStart = `\b((?:git\+)?ssh://[^/@:\s]*@|[a-z][a-z0-9+]*://)`
	// urlLogin is "user@" or "user:password@". A password may hold spaces.
	urlLogin = `(?:[^/\s]*@|[^/\s:]*:[^/\n]*@)`
)

var (
	urlWithLogin = lazyRegexp(`(?i)` + sshPassword + `|` + urlStart + urlLogin + `?`)
	urlWithQuery = lazyRegexp(`(\w/[^\s"'?]*\?)[^\s"']*=[^\s"']*`)
	// gitQuery is the query of a kustomization's remote base, which only names a version.
	gitQuery = lazyRegexp(`\?(?:(?:ref|version|timeout|submodules)=[^&]*&?)+$`)
)

// WithoutLogins leaves the user and the password out of every URL in a text.
func WithoutLogins(text string) string { return urlWithLogin().ReplaceAllString(text, "$1$2$3") }

// Redact is WithoutLogins that also leaves out queries, which often hold tokens.
func Redact(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	return urlWithQuery().ReplaceAllStringFunc(WithoutLogins(text), withoutQuery)
}

func withoutQuery(url string) string {
	if gitQuery().MatchString(url) {
		return url
	}
	return urlWithQuery().ReplaceAllString(url, "$1…")
}
