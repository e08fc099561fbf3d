package source

import (
	"slices"
	"strings"
)

// Some characters mislead the YAML parser. Each is swapped for one private-use
// character while the text is parsed, which leaves lines and columns as they are.
var (
	// The parser counts the Unicode separators as line ends, though no editor does.
	separatorEscapes = []string{"\u0085", "\U000F0000", "\u2028", "\U000F0001", "\u2029", "\U000F0002"}
	// The braces of ${VAR} are a syntax error inside [ ] or { }.
	braceEscapes = []string{"{", "\U000F0003", "}", "\U000F0004"}

	separatorEscaper = strings.NewReplacer(separatorEscapes...)
	braceEscaper     = strings.NewReplacer(braceEscapes...)
	unescaper        = inverseReplacer(slices.Concat(separatorEscapes, braceEscapes))

	placeholder = lazyRegexp(`\$\{[^{}\n]*\}`)
)

// inverseReplacer undoes strings.NewReplacer(oldNew...).
func inverseReplacer(oldNew []string) *strings.Replacer {
	newOld := slices.Clone(oldNew)
	slices.Reverse(newOld)
	return strings.NewReplacer(newOld...)
}

func escapeSeparators(text string) string {
	// Replace would copy even a text that has none.
	if strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029") {
		return separatorEscaper.Replace(text)
	}
	return text
}

func escapePlaceholders(text string) string {
	return placeholder().ReplaceAllStringFunc(text, braceEscaper.Replace)
}
