package fix

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// savedFile is a file before and after `a` is set to 2 and `c` to 3.
type savedFile struct{ before, after string }

func savedFiles() map[string]savedFile {
	return map[string]savedFile{
		"plain":            {"a: 1\nb: 1\n", "a: 2\nb: 1\nc: 3\n"},
		"CRLF":             {"a: 1\r\nb: 1\r\n", "a: 2\r\nb: 1\r\nc: 3\r\n"},
		"mixed endings":    {"# x\r\na: 1\nb: 1\r\n", "# x\r\na: 2\nb: 1\r\nc: 3\r\n"},
		"no final newline": {"a: 1\r\nb: 1", "a: 2\r\nb: 1\r\nc: 3"},
		"byte order mark":  {"\ufeffa: 1\nb: 1\n", "\ufeffa: 2\nb: 1\nc: 3\n"},
		"Latin-1 comment":  {"# caf\xe9\na: 1\nb: 1\n", "# caf\xe9\na: 2\nb: 1\nc: 3\n"},
		"UTF-16LE": {
			before: utf16(unicode.LittleEndian, "a: 1\r\nb: 값\r\n"),
			after:  utf16(unicode.LittleEndian, "a: 2\r\nb: 값\r\nc: 3\r\n"),
		},
		"UTF-16BE": {
			before: utf16(unicode.BigEndian, "a: 1\nb: 값\n"),
			after:  utf16(unicode.BigEndian, "a: 2\nb: 값\nc: 3\n"),
		},
	}
}

// setAAndC makes the edits of a savedFile in some documents of a text.
func setAAndC(t *testing.T, text string, documents ...document) (string, error) {
	t.Helper()
	f := &Fixer{
		session: &session{Project: Project{Editable: func(string) error { return nil }}},
		files:   map[string][]byte{"": []byte(text)},
	}
	var edits []textEdit
	for _, at := range documents {
		edits = append(edits,
			textEdit{at, finding.Edit{Field: source.Field{"a"}, Value: "2"}},
			textEdit{at, finding.Edit{Field: source.Field{"c"}, Value: "3"}})
	}
	splices, err := f.splicesFor(edits)
	if err != nil {
		return "", err
	}
	files, err := f.rewrite(splices)
	return string(files[""]), err
}

func TestEncodingAndLineEndingsStay(t *testing.T) {
	for name, file := range savedFiles() {
		if got, err := setAAndC(t, file.before, document{line: 2}); err != nil || got != file.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := setAAndC(t, "a: 1 # caf\xe9\n", document{line: 1}); !errors.Is(err, errEncoding) {
		t.Errorf("a byte of the edited line would be lost, yet the error is %v", err)
	}
}

func TestDocumentsArePickedByLine(t *testing.T) {
	const yaml = "a: 1\n---\n# second\na: 1\npatch: |\n  a: 1\n---\nnot: [yaml\n"
	tests := []struct {
		text string
		at   []document
		want string
	}{
		{yaml, []document{{line: 4}}, "a: 1\n---\n# second\na: 2\npatch: |\n  a: 1\nc: 3\n---\nnot: [yaml\n"},
		{
			yaml,
			[]document{{line: 1}, {line: 6, endLine: 6}},
			"a: 2\nc: 3\n---\n# second\na: 1\npatch: |\n  a: 2\n  c: 3\n---\nnot: [yaml\n",
		},
		{"{\"a\": 1}\n{\"a\": 1}\n", []document{{line: 1}}, "{\"a\": 2, \"c\": 3}\n{\"a\": 1}\n"},
		{"{\"a\": 1}\n{\"a\": 1}\n", []document{{line: 2}}, "{\"a\": 1}\n{\"a\": 2, \"c\": 3}\n"},
	}
	for _, test := range tests {
		if got, err := setAAndC(t, test.text, test.at...); err != nil || got != test.want {
			t.Errorf("%v: got %q, %v", test.at, got, err)
		}
	}
}

func writeOriginals(t *testing.T, changes []Change) {
	t.Helper()
	for _, change := range changes {
		if err := os.MkdirAll(filepath.Dir(change.Path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(change.Path, change.Before, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("there is no git on PATH")
	}
	top := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	if err := exec.Command("git", "init", top).Run(); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(top, "work"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(top, "work"))
	for prefix, wantFolder := range map[string]string{"배포/it's a-": ".", "../beside/": ".."} {
		var changes []Change
		for name, file := range savedFiles() {
			changes = append(changes, Change{prefix + name, []byte(file.before), []byte(file.after)})
		}
		writeOriginals(t, changes)
		patch, err := NewPatch(disk.Dir(filepath.Join(top, "work")), changes)
		if err != nil || patch.Folder != wantFolder {
			t.Fatalf("to be applied in %q: %v", patch.Folder, err)
		}
		git := exec.Command("git", "-C", patch.Folder, "apply")
		git.Stdin = strings.NewReader(patch.Text)
		if said, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%s\n%q", said, patch.Text)
		}
		for _, change := range changes {
			if got, _ := os.ReadFile(change.Path); string(got) != string(change.After) {
				t.Errorf("%s became %q", change.Path, got)
			}
		}
	}
}

func TestOddNamesAreQuotedForGit(t *testing.T) {
	if got := patchName("a/two\nlines\".yaml"); got != `"a/two\012lines\042.yaml"` {
		t.Errorf("got %s", got)
	}
}

func TestFileThatChangedMeanwhileIsLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	changes := []Change{{"a", []byte("old"), []byte("fixed")}, {"b", []byte("old"), []byte("fixed")}}
	writeOriginals(t, []Change{changes[0], {Path: "b", Before: []byte("the user's")}})
	if err := Write("", changes); err == nil || !strings.HasPrefix(err.Error(), "b changed") {
		t.Errorf("got %v", err)
	}
	for path, want := range map[string]string{"a": "old", "b": "the user's"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s became %q", path, got)
		}
	}
}
