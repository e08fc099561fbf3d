package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/source"
)

// Identity says which finding is which. It stays the same until the finding is fixed, while
// lines move and its severity and numbers change. Whatever compares findings goes by it,
// or by the part of it that one of its methods keeps.
type Identity struct {
	Rule   string
	Unit   string
	Object Object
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

// Identity of a finding that several units have is that of the first.
func (f Finding) Identity() Identity {
	scenario, _, _ := strings.Cut(f.Scenario, "=")
	id := Identity{Rule: f.Rule, Unit: f.Unit, Object: f.Object, Field: f.Field, Scenario: scenario}
	if f.Object == (Object{}) {
		id.Path = f.Location.Path
		id.Message = lineNumber().ReplaceAllString(f.Message, "${1}N")
	}
	return id
}

// InAnyField is what an edit leaves alone, although it may rename or renumber the field.
func (id Identity) InAnyField() Identity {
	id.Field = ""
	return id
}

// InAnyRevision is what another commit leaves alone, although it may also move the file or rename the unit.
func (id Identity) InAnyRevision() Identity {
	if id.Path != "" {
		id.Message = strings.ReplaceAll(id.Message, id.Path, "")
	}
	id.Path, id.Unit = "", ""
	return id.InAnyField()
}

// Fingerprint returns 32 hexadecimal digits. Code hosts store them, so the recipe must never change.
func (id Identity) Fingerprint() string {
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

// Fingerprints returns one for each finding, no two alike: those that share an
// identity are numbered from the second on.
func Fingerprints(findings []Finding) []string {
	fingerprints := make([]string, len(findings))
	seen := make(map[string]int, len(findings))
	for i, f := range findings {
		fingerprint := f.Identity().Fingerprint()
		seen[fingerprint]++
		if count := seen[fingerprint]; count > 1 {
			fingerprint += "-" + strconv.Itoa(count)
		}
		fingerprints[i] = fingerprint
	}
	return fingerprints
}

// Statement is an identity with what the finding says in one run. It tells apart the findings
// that share an identity, such as those about two zones with different outcomes.
type Statement struct {
	Identity
	Severity     Severity
	Text, Remedy string
	Location     source.Location
}

// Statement changes when the finding is located, since it then gains a line.
func (f Finding) Statement() Statement {
	f.Location.Rendered = "" // It may differ between units that share the line.
	return Statement{
		Identity: f.Identity(),
		Severity: f.Severity,
		Text:     f.Message,
		Remedy:   f.Remedy,
		Location: f.Location,
	}
}

// InAnyUnit is equal for the findings that several units have in common.
func (s Statement) InAnyUnit() Statement {
	s.Unit = ""
	return s
}
