package triage

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// SeenAlone holds how grave each finding is that some unit has by itself.
type SeenAlone map[finding.Identity]finding.Severity

// identityWhenJoined leaves out the namespace, which joining may have changed, and keeps the file instead.
func identityWhenJoined(f finding.Finding) finding.Identity {
	id := f.Identity().InAnyRevision()
	id.Object.Namespace = ""
	id.Path = f.Location.Path
	return id
}

// Add notes the findings of one unit.
func (s SeenAlone) Add(findings []finding.Finding) {
	for _, f := range findings {
		if s.isNew(f) {
			s[identityWhenJoined(f)] = f.Severity
		}
	}
}

// OnlyTogether keeps those findings of a joined unit that none of its members has, or not as grave.
func (s SeenAlone) OnlyTogether(findings []finding.Finding) []finding.Finding {
	return lists.Filter(findings, s.isNew)
}

func (s SeenAlone) isNew(f finding.Finding) bool {
	severity, seen := s[identityWhenJoined(f)]
	return !seen || !severity.AtLeast(f.Severity)
}
