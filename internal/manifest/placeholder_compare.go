package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// This file compares what two objects write where a placeholder hides the value.

// placeholderOrCharacter matches ${VAR}, $(VAR), $VAR, {{ action }}, or else one character.
var placeholderOrCharacter = lazyRegexp(`(?s)\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z_]\w*|\{\{.*?\}\}|.`)

// Unknown lists the fields whose value is not known, whether or not they affect scheduling.
func (o *Object) Unknown() []source.Field { return o.unknown }

// WrittenAlike reports whether two objects write the same at a field, placeholders included.
func WrittenAlike(a, b *Object, field source.Field) bool {
	written := func(o *Object) []byte {
		var text bytes.Buffer
		if node := source.Get(o.Node(), field...); source.Has(node) {
			writeCanonical(&text, node, slices.Clone(field))
		}
		return text.Bytes()
	}
	return bytes.Equal(written(a), written(b))
}

// Reconcile reports whether some values of their placeholders make two texts equal, and lists the placeholders
// on which that depends. One that both texts have in the same place is taken to keep its value.
func Reconcile(a, b string) (placeholders []string, mayBeEqual bool) {
	x := placeholderOrCharacter().FindAllString(withDefaults(a), -1)
	y := placeholderOrCharacter().FindAllString(withDefaults(b), -1)
	x, y = withoutCommonEnds(x, y)
	inX, inY := placeholdersIn(x), placeholdersIn(y)
	placeholders = slices.Concat(inX, inY)
	switch {
	case len(x) > 0 && len(y) > 0 && (areLiteral(x[0], y[0]) || areLiteral(x[len(x)-1], y[len(y)-1])):
		return nil, false
	case len(inX) == 0:
		return placeholders, matches(y, strings.Join(x, ""))
	case len(inY) == 0:
		return placeholders, matches(x, strings.Join(y, ""))
	}
	return placeholders, true
}

func withoutCommonEnds(x, y []string) (restOfX, restOfY []string) {
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return x, y
}

func isPlaceholder(token string) bool { return len(token) > 1 && (token[0] == '$' || token[0] == '{') }

func areLiteral(a, b string) bool { return !isPlaceholder(a) && !isPlaceholder(b) }

func placeholdersIn(tokens []string) []string { return lists.Filter(tokens, isPlaceholder) }

// matches reports whether a text has the characters of a pattern in their order, with a placeholder for any rest.
func matches(pattern []string, text string) bool {
	if len(pattern) == 0 {
		return text == ""
	}
	var literal strings.Builder
	for i, token := range pattern {
		if !isPlaceholder(token) {
			literal.WriteString(token)
		}
		if isPlaceholder(token) || i == len(pattern)-1 {
			_, rest, isFound := strings.Cut(text, literal.String())
			if !isFound {
				return false
			}
			text = rest
			literal.Reset()
		}
	}
	return true
}
