package finding

// Share gives a finding a cause that others may have too, so that they are shown
// as one. It reads on from their number: "charts do not render".
func Share(f *Finding, cause string) { f.cause = cause }

// SharedCause is empty for a finding that stands alone.
func SharedCause(f Finding) string { return f.cause }

// SetMembers says that a finding stands for the last of its related places.
func SetMembers(f *Finding, count int) { f.members = count }

// Members parts a finding's related places into those that it stands for, and the others.
func Members(f Finding) (members, others []Related) {
	first := max(0, len(f.Related)-f.members)
	return f.Related[first:], f.Related[:first]
}

// Assume makes a finding a warning at most, and says what it rests on. The
// assumption reads on from "assumed that".
func Assume(f *Finding, assumption string) {
	if f.Assumption = assumption; f.Severity == Error {
		f.Severity = Warning
	}
	f.Related = append(f.Related, Related{Message: "assumed that " + assumption})
}

// Unchecked gives a finding for each of the things skipped that makes pods.
func Unchecked(skipped []Skipped, unit string) []Finding {
	var findings []Finding
	for _, s := range skipped {
		if s.Gap.Cause != "" {
			findings = append(findings, Finding{
				Rule: NotChecked, Severity: Warning, Unit: unit, Object: s.Object, Location: s.Location,
				Message: s.Reason, Remedy: s.Gap.Remedy, cause: "sources were not checked, as " + s.Gap.Cause,
			})
		}
	}
	return findings
}
