// Package fingerprint says which finding is which from one run to the next,
// while lines move and the numbers in messages change.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
)

// Identity is what stays the same about a finding until it is fixed. It is
// comparable, and leaves out the severity.
type Identity struct {
	Rule   string
	Unit   string
	Object finding.Object
	Field  string
	// Scenario is the kind alone: "drain", not "drain=n1".
	Scenario string
	// Path and Message are set only for a finding that has no object.
	Path    string
	Message string
}

// lineNumber matches the positions that parsers and templates put in messages.
var lineNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\blines? |\.(?:ya?ml|json|tpl|txt):)\d+(?::\d+)?`)
})

// Of returns the identity of f. That of a folded finding has its first unit.
func Of(f finding.Finding) Identity {
	scenario, _, _ := strings.Cut(f.Scenario, "=")
	id := Identity{Rule: f.Rule, Unit: f.Unit, Object: f.Object, Field: f.Field, Scenario: scenario}
	if f.Object == (finding.Object{}) {
		id.Path = f.Location.Path
		id.Message = lineNumber().ReplaceAllString(f.Message, "${1}N")
	}
	return id
}

// Hash returns 32 hexadecimal digits. Code hosts and baselines store them, so
// the recipe must never change.
func (id Identity) Hash() string {
	var text []byte
	for _, part := range []string{
		id.Rule, id.Unit, id.Object.Group, id.Object.Kind, id.Object.Namespace, id.Object.Name,
		id.Field, id.Scenario, id.Path, id.Message,
	} {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Distinct returns a hash for each finding, no two alike: those that share an
// identity are numbered from the second on.
func Distinct(findings []finding.Finding) []string {
	hashes := make([]string, len(findings))
	seen := make(map[string]int, len(findings))
	for i, f := range findings {
		hash := Of(f).Hash()
		seen[hash]++
		if count := seen[hash]; count > 1 {
			hash += "-" + strconv.Itoa(count)
		}
		hashes[i] = hash
	}
	return hashes
}
