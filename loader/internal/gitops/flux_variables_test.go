package gitops

import (
	"strings"
	"testing"
)

func TestSubstitute(t *testing.T) {
	const optOut = "metadata: {labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\na: ${N}"
	known := map[string]string{"N": "3", "EMPTY": "", "HOST": "a.b.c"}
	for _, c := range []struct {
		variables             Variables
		text, filled, certain string
	}{
		{Variables{Values: known}, "${N} ${N:=1} ${N:-1}", "3 3 3", ""},
		{Variables{Values: known}, "${OTHER} ${OTHER:=1} ${OTHER:=${N}}", "${OTHER} 1 3", ""},
		{Variables{Values: known}, "[${EMPTY}] ${EMPTY:=1}", "[] 1", ""},
		{Variables{Values: known}, "${HOST//./-} ${HOST^^} ${OTHER^^}", "a-b-c A.B.C ${OTHER^^}", ""},
		{Variables{Values: known}, "$${N} $N", "$${N} $N", ""},
		{Variables{Values: known}, optOut, optOut, ""},
		{Variables{Values: known, Secret: []string{"CPU"}}, "${CPU:=8}", "${CPU}", ""},
		{Variables{Values: known, Unread: "Secret sizes"}, "${N:=1} ${CPU:=8}", "3 8", "3 ${CPU}"},
		{Variables{}, "${CPU:=8}", "8", "${CPU}"},
		{Variables{Always: true}, "${CPU:=8}", "8", ""},
	} {
		filled, certain, assumption := c.variables.Substitute(c.text)
		if filled != c.filled || certain != c.certain || (assumption == "") != (certain == "") {
			const message = "%q gave %q, and %q without %q; want %q and %q"
			t.Errorf(message, c.text, filled, certain, assumption, c.filled, c.certain)
		}
	}
}

func FuzzSubstitute(f *testing.F) {
	for _, seed := range []string{
		"${N} ${A:=${N}}",
		"${HOST//./-} ${HOST^^} ${HOST:1:2} ${#HOST}",
		"$${N} ${HOST%.*} ${HOST: -9:99}",
		"${",
	} {
		f.Add(seed)
	}
	variables := Variables{Values: map[string]string{"N": "3", "E": "", "HOST": "a.b.ç"}, Unread: "Secret sizes"}
	f.Fuzz(func(t *testing.T, text string) {
		if filled, _, _ := variables.Substitute(text); !strings.Contains(text, "${") && filled != text {
			t.Errorf("%q became %q", text, filled)
		}
	})
}
