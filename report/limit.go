package report

import (
	"fmt"
	"slices"
)

// gravestFirst keeps the order within each severity.
func gravestFirst(findings []Finding) []Finding {
	sorted := slices.Clone(findings)
	slices.SortStableFunc(sorted, func(a, b Finding) int {
		switch {
		case !b.Severity.AtLeast(a.Severity):
			return -1
		case !a.Severity.AtLeast(b.Severity):
			return 1
		}
		return 0
	})
	return sorted
}

// limit is what a code host accepts. Past it, the whole report is thrown away.
type limit struct {
	findings int
	fits     func(content []byte) bool
}

func atMostBytes(size int) func([]byte) bool {
	return func(content []byte) bool { return len(content) <= size }
}

// render leaves out the least grave findings until the report fits, and hands
// format a sentence that says so.
func (l limit) render(
	findings []Finding,
	format func(kept []Finding, omission string) ([]byte, error),
) ([]byte, error) {
	findings = gravestFirst(findings)
	for kept := min(len(findings), l.findings); ; kept = kept * 3 / 4 {
		content, err := format(findings[:kept], omissionWords(kept, len(findings)))
		if err != nil || kept == 0 || l.fits(content) {
			return content, err
		}
	}
}

func omissionWords(kept, all int) string {
	const format = "The last %d of %d findings are left out to keep within this format's size limit; " +
		"--format json lists them all."
	return when(kept < all, fmt.Sprintf(format, all-kept, all))
}
