package finding

// Severity says how certain a finding is.
type Severity string

const (
	// Error will happen, whatever the arrival order and the tie-breaks.
	Error Severity = "error"
	// Warning happened in the simulation, or will under an ordinary event.
	Warning Severity = "warning"
	// Note is advice, or degradation that is to be expected.
	Note Severity = "note"
)

// AtLeast reports whether s is as grave as floor.
func (s Severity) AtLeast(floor Severity) bool { return s.rank() >= floor.rank() }

func (s Severity) rank() int {
	switch s {
	case Error:
		return 3
	case Warning:
		return 2
	case Note:
		return 1
	}
	return 0
}
