package rules

import "github.com/schedlint/schedlint/internal/finding"

// The tool raises these itself, so they have no check.
var (
	loadError = rule{
		id:         finding.LoadError,
		summary:    "A file does not parse, or a chart or overlay does not render.",
		severities: onlyError,
		explanation: `
			Whatever could not be read was not checked, so the exit status is 2. Everything else is still checked.
			This finding cannot be turned off, ignored or put in a baseline; use '--exclude' to leave the file out
			instead.`,
		example: example{documents: documents{app{spec: "replicas: [3 #-\nreplicas: 3 #+"}}},
	}
	notChecked = rule{
		id:         finding.NotChecked,
		summary:    "Something that creates pods was not checked.",
		severities: onlyWarning,
		explanation: `
			A clean report says nothing about a remote chart that has not been fetched, a source that only another
			tool can render, or a custom resource of an unknown kind. There is one finding per reason, which lists the
			affected sources and says what to do.

			Ignores and the baseline apply to each source separately, so a new one is still reported.
			'summary.unchecked' counts them all, even if the finding is hidden.`,
		example: example{documents: documents{plain(`
apiVersion: example.com/v1 #-
kind: Worker #-
apiVersion: apps/v1 #+
kind: Deployment #+
metadata: {name: mail}
spec:
  selector: {matchLabels: {app: mail}}
  template:
    metadata: {labels: {app: mail}}
    spec:
      containers: [{name: mail, image: shop/mail:1.0}]`)}},
	}
	duplicateKey = rule{
		id:         finding.DuplicateKey,
		summary:    "A mapping has the same key twice.",
		severities: onlyWarning,
		explanation: `
			The last value wins, so a second 'affinity' or 'tolerations' silently replaces the first. schedlint uses
			the last value too.`,
		example: example{documents: documents{app{spec: "replicas: 3 #-\nreplicas: 1"}}},
	}
	unusedIgnore = rule{
		id:         finding.UnusedIgnore,
		summary:    "An ignore silences nothing.",
		severities: warningOrNote,
		explanation: `
			An ignore that outlives its finding would hide the next one. This is a warning if the ignore gives no
			reason or names no existing rule, because it then has no effect at all.`,
		example: example{
			documents: documents{app{spec: "# schedlint:ignore budget-blocks-drain drained by hand #-\nreplicas: 1"}},
		},
	}
)
