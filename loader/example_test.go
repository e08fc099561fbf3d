package loader_test

import (
	"fmt"
	"log"

	"github.com/schedlint/schedlint/loader"
)

func Example() {
	result, err := loader.Load(
		loader.Options{
			Paths: []string{"../testdata/inputs/units/two-overlays", "../testdata/inputs/refused/helm-template-fails"},
		},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, unit := range result.Units {
		fmt.Println(unit.Name())
	}
	for _, problem := range result.Problems {
		fmt.Printf("line %d: %s\n", problem.Location.Line, problem.Message)
	}
	// Output:
	// ../testdata/inputs/units/two-overlays/overlays/dev
	// ../testdata/inputs/units/two-overlays/overlays/prod
	// line 6: chart web does not render: replicas must be set
}

// A program that checks charts which it does not trust renders them under limits.
func ExampleRenderer() {
	if loader.ServeRenderer() { // First thing in main.
		return
	}
	renderer := loader.NewRenderer()
	defer renderer.Close()

	result, err := loader.Load(
		loader.Options{Paths: []string{"../testdata/inputs/same/helm-chart"}, Renderer: renderer},
	)
	fmt.Println(len(result.Units), err)
	// Output: 1 <nil>
}
