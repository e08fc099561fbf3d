package manifest

import (
	"io/fs"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
)

func TestBuiltInDefinitionsHaveNoMistakes(t *testing.T) {
	files, err := fs.Glob(kindFiles, "kinds/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, name := range files {
		data, _ := kindFiles.ReadFile(name)
		tree, syntaxErr := source.ParseOne(name, data)
		if syntaxErr != nil {
			t.Error(syntaxErr)
			continue
		}
		for _, entry := range source.Elements(tree.Root) {
			mapping := ReadWorkloadMapping(tree, entry)
			for _, mistake := range mapping.Mistakes(tree, entry) {
				t.Error(mistake)
			}
		}
	}
}
