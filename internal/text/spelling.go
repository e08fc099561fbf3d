package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps the quadratic comparison away from absurd input.
const longestWord = 100

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Closest returns the known word that word most likely stands for, if one is
// near enough. Case, hyphens and underscores count for nothing, and ties go to
// the word that sorts first.
func Closest(word string, known []string) (string, bool) {
	if len(word) > longestWord {
		return "", false
	}
	folded := fold(word)
	// One slip in a short word, up to three in a long one: more would turn
	// distinct words, such as "limits" and "claims", into each other.
	allowed := min(3, 1+len(folded)/6)
	best, least := "", allowed+1
	for _, candidate := range known {
		slips := distance(folded, fold(candidate))
		if slips < least || slips == least && candidate < best {
			best, least = candidate, slips
		}
	}
	return best, best != ""
}

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// distance counts edits; two swapped neighbours are one.
func distance(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits != 2 || len(a) != len(b) {
		return edits
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return edits
}
