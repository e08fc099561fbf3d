package gitops

import "testing"

func TestSubstitute(t *testing.T) {
	const optOut = "metadata: {labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\na: ${N}"
	for text, want := range map[string]string{
		"${N} ${N:=1} ${N:-1}":   "3 3 3",
		"${OTHER} ${OTHER:=1}":   "${OTHER} ${OTHER:=1}",
		"[${EMPTY}] ${EMPTY:=1}": "[] ${EMPTY:=1}",
		"$${N} $N":               "$${N} $N",
		optOut:                   optOut,
	} {
		if got := Substitute(text, map[string]string{"N": "3", "EMPTY": ""}); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
