package report

// lintShort writes a line for each finding and nothing else, for editors to parse.
func lintShort(result Lint, _ Options) ([]byte, error) {
	p := &printer{}
	for _, f := range result.Findings {
		p.line(plainf("%s: %s: %s [%s]", position(anchor(f)), f.Severity, f.Message, f.Rule))
	}
	return p.Bytes(), nil
}
