package finding

// SplitRelated parts the related places into the findings that f stands for, and the others.
func (f Finding) SplitRelated() (members, others []Related) {
	first := max(0, len(f.Related)-f.Members)
	return f.Related[first:], f.Related[:first]
}

// Assume makes a finding a warning at most, and says what it rests on. The
// assumption reads on from "assumed that".
func Assume(f *Finding, assumption string) {
	f.Assumption = assumption
	if f.Severity == Error {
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
				Message: s.Reason, Remedy: s.Gap.Remedy, SharedCause: "sources were not checked, as " + s.Gap.Cause,
			})
		}
	}
	return findings
}
