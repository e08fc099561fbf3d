package report

import (
	"fmt"
	"slices"
)

// gravestFirst keeps the order within each severity.
func gravestFirst(findings []Finding) []Finding {
	sorted := slices.Clone(findings)
	slices.SortStableFunc(sorted, func(a, b Finding) int {
		return one(b.Severity.AtLeast(a.Severity)) - one(a.Severity.AtLeast(b.Severity))
	})
	return sorted
}

// limit is what a code host accepts. Past it, the whole report is thrown away.
type limit struct {
	findings int
	fits     func(content []byte) bool
}

func atMost(size int) func([]byte) bool {
	return func(content []byte) bool { return len(content) <= size }
}

// render leaves out the least grave findings until the report fits, and hands
// format a sentence that says so.
func (l limit) render(
	findings []Finding,
	format func(kept []Finding, omission string) ([]byte, error),
) ([]byte, error) {
	findings = gravestFirst(findings)
	for n := min(len(findings), l.findings); ; n = n * 3 / 4 {
		omission := when(n < len(findings), fmt.Sprintf(
			"The last %d of %d findings are left out to keep within this format's size limit; --format json lists them all.",
			len(findings)-n,
			len(findings),
		))
		content, err := format(findings[:n], omission)
		if err != nil || n == 0 || l.fits(content) {
			return content, err
		}
	}
}
