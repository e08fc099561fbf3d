package report

import "fmt"

// lintShort writes a line a finding and nothing else, for editors to parse.
func lintShort(result Lint, _ Options) ([]byte, error) {
	p := &printer{}
	for _, f := range result.Findings {
		at := anchor(f)
		p.line(bare(fmt.Sprintf("%s:%d:%d: %s: %s [%s]", at.Path, at.Line, at.Column, f.Severity, f.Message, f.Rule)))
	}
	return p.Bytes(), nil
}
