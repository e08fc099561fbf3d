package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
)

// rule is one check, with everything that the reference, `explain` and the findings say about it.
//
// A rule finds things in two ways, and may use both. Its check reads the manifests. Or it words faults that the
// analysis has found: explains, otherReasons and takes say which faults are its own.
type rule struct {
	id      string
	summary string
	// explanation is Markdown, with ' in place of the backquotes that a raw string cannot hold.
	explanation string
	// severities are those that its findings can have, the highest first.
	severities     []finding.Severity
	needsInventory bool
	example        example
	// sharedCause, if set, folds the findings at one line into one. Its message is their number and this text.
	sharedCause string

	// check reports what can be seen without placing any pod.
	check func(*pass)

	// explains holds the rule's reasons for which a pod stays Pending. A fault with such a cause is this rule's,
	// unless another rule takes it. That rule then quotes the explainer, so a cause reads the same in every event.
	explains explainers
	// otherReasons are the rule's reasons that leave no pod Pending, and so need no explainer.
	otherReasons []analysis.Reason
	// takes claims a fault by its effect or event, whichever rule has its reason. No two rules may take one fault.
	takes func(*analysis.Fault) bool
	// word drafts the finding of one fault. A rule without it reads its faults in its check.
	word func(*pass, *analysis.Fault) draft
}

// explainer says why a pod stays Pending, and what to do about it. The draft's message is only a clause, such as
// "no node has pool=gpu", in which "it" is the workload or its one Pending pod.
type explainer func(*pass, pendingCause) draft

type explainers map[analysis.Reason]explainer

// reasons lists all the reasons that belong to the rule.
func (r *rule) reasons() []analysis.Reason {
	return slices.AppendSeq(slices.Clone(r.otherReasons), maps.Keys(r.explains))
}

var (
	onlyError      = []finding.Severity{finding.Error}
	onlyWarning    = []finding.Severity{finding.Warning}
	onlyNote       = []finding.Severity{finding.Note}
	errorOrWarning = []finding.Severity{finding.Error, finding.Warning}
	warningOrNote  = []finding.Severity{finding.Warning, finding.Note}
	anySeverity    = []finding.Severity{finding.Error, finding.Warning, finding.Note}
)

func (r *rule) describe(group string) finding.Rule {
	return finding.Rule{
		ID:             r.id,
		Group:          group,
		Summary:        r.summary,
		Explanation:    markdown(r.explanation),
		Severities:     slices.Clone(r.severities),
		NeedsInventory: r.needsInventory,
		Example:        r.example.split(),
	}
}

// markdown puts each paragraph of an explanation on one line, and restores its backquotes.
func markdown(explanation string) string {
	paragraphs := strings.Split(strings.TrimSpace(explanation), "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = withBackquotes(strings.Join(strings.Fields(paragraph), " "))
	}
	return strings.Join(paragraphs, "\n\n")
}

// withBackquotes turns 'code' into `code`, and leaves apostrophes alone.
func withBackquotes(line string) string {
	letters := []byte(line)
	inCode := false
	for i, letter := range letters {
		startsWord := i == 0 || letters[i-1] == ' ' || letters[i-1] == '('
		if letter == '\'' && (inCode || startsWord) {
			letters[i] = '`'
			inCode = !inCode
		}
	}
	return string(letters)
}
