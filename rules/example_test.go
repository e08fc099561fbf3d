package rules_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/rules"
)

func ExampleCheck() {
	loaded, err := loader.Load(loader.Options{Paths: []string{"-"}, Stdin: strings.NewReader(`
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: critical}
value: 2000000000
`)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := rules.Check(loaded.Units[0], rules.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Println(f.Severity, f.Rule, "on line", f.Location.Line)
	}
	// Output: error priority-reserved-value on line 5
}
