package report

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

// annotationLength is where the runner cuts a message.
const annotationLength = 4096

// lintGitHub writes workflow commands, which become annotations.
func lintGitHub(result Lint, options Options) ([]byte, error) {
	p := &printer{}
	repo := newRepository(options)
	p.change(result)
	for _, f := range result.Findings {
		level := string(f.Severity)
		if f.Severity == Note {
			level = "notice"
		}
		at := anchor(f)
		properties := fmt.Sprintf("file=%s,line=%d,col=%d", githubProperty(repo.path(at.Path)), at.Line, at.Column)
		if at.EndColumn > at.Column {
			properties += fmt.Sprintf(",endColumn=%d", at.EndColumn)
		}
		message := githubMessage(details(f, result.Summary))
		// This bypasses p.line, which would disarm the command.
		fmt.Fprintf(p, "::%s %s,title=%s::%s\n", level, properties, githubProperty(f.Rule), message)
	}
	p.summary(result)
	return p.Bytes(), nil
}

func githubMessage(lines []string) string {
	message := text.Truncate(strings.Join(lines, "\n"), annotationLength)
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(message)
}

func githubProperty(value string) string {
	return strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(text.Line(value))
}
