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
	// One edit is allowed in a short word, and up to three in a long one. More
	// would turn distinct words, such as "limits" and "claims", into each other.
	allowed := min(3, 1+len(folded)/6)
	best := ""
	fewest := allowed + 1
	for _, candidate := range known {
		edits := distance(folded, fold(candidate))
		winsTie := edits == fewest && candidate < best
		if edits < fewest || winsTie {
			best = candidate
			fewest = edits
		}
	}
	return best, best != ""
}

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// distance counts edits. Swapping two neighbours counts as one, if it is the only difference.
func distance(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && differBySwap(a, b) {
		return 1
	}
	return edits
}

func differBySwap(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
