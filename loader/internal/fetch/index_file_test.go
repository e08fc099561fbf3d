package fetch

import (
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

func TestAnIndexGivesTheSameEntriesInAnyLayout(t *testing.T) {
	want := []indexEntry{{Version: "2.0.0", URLs: []string{"b.tgz"}}, {Version: "1.0.0", URLs: []string{"a.tgz"}}}
	for name, text := range map[string]string{
		"as Helm writes it": "apiVersion: v1\nentries:\n  db:\n  - version: 9.0.0\n  web:\n  - description: |\n" +
			"      - a list\n\n      in a text\n    urls:\n    - b.tgz\n    version: 2.0.0\n" +
			"  - urls: [a.tgz]\n    version: 1.0.0\ngenerated: today\n",
		"indented": "entries:\r\n\r\n    # Ours.\r\n    \"web\":\r\n      - {version: 2.0.0, urls: [b.tgz]}\r\n" +
			"      - {version: 1.0.0, urls: [a.tgz]}",
		"with aliases": "entries:\n  db:\n  - &old {version: 1.0.0, urls: [a.tgz]}\n" +
			"  web:\n  - {version: 2.0.0, urls: [b.tgz]}\n  - *old\n",
		"in one line": "entries:\n  web: [{version: 2.0.0, urls: [b.tgz]}, {version: 1.0.0, urls: [a.tgz]}]\n",
		"as JSON": `{"entries": {"web": [{"version": "2.0.0", "urls": ["b.tgz"]}, ` +
			`{"version": "1.0.0", "urls": ["a.tgz"]}]}}`,
	} {
		listed, err := parseIndex(text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := gocmp.Diff(want, listed.entriesOf("web")); diff != "" || listed.entriesOf("absent") != nil {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
