package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// DefaultPath is where a baseline is written when nothing names a place.
const DefaultPath = ".schedlint-baseline.json"

const version = 1

// file is the whole of a baseline. A JSON report has no key "baseline", so it is not taken for one.
type file struct {
	Version  int     `json:"version"`
	Baseline []entry `json:"baseline"`
}

// Read opens a baseline.
func Read(dir disk.Dir, path string) (*Baseline, error) {
	data, err := dir.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the baseline %s does not exist; record one with --write-baseline %[1]s", path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w", err)
	}
	entries, err := parse(path, source.Text(data))
	if err != nil {
		return nil, err
	}
	b := New(dir, path)
	for _, e := range entries {
		b.insert(e)
	}
	return b, nil
}

// Over returns an empty baseline that is to replace the one at path.
func Over(dir disk.Dir, path string) *Baseline {
	b := New(dir, path)
	// Only a regular file is read, since reading a pipe would wait for ever.
	if dir.IsFile(path) {
		b.replaced, _ = Read(dir, path) // Recording again is how the user repairs a broken baseline.
	}
	return b
}

func parse(path, text string) ([]entry, error) {
	var contents file
	// A mistyped field does not stop the decoder, so the version is read even
	// if a newer format has changed the rest.
	err := json.Unmarshal([]byte(text), &contents)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		const message = "%s:%d: the baseline is not valid JSON (%w); record it again with --write-baseline"
		return nil, fmt.Errorf(message, path, lineOf(syntax, text), err)
	}
	if contents.Version > version {
		const message = "%s is a version %d baseline, and this schedlint reads up to version %d; upgrade schedlint"
		return nil, fmt.Errorf(message, path, contents.Version, version)
	}
	if err != nil || contents.Version < 1 || contents.Baseline == nil {
		return nil, fmt.Errorf("%s is not a baseline; record one with --write-baseline", path)
	}
	return contents.Baseline, nil
}

func lineOf(syntax *json.SyntaxError, text string) int {
	// The error's offset is just past the byte at fault.
	offset := max(int(syntax.Offset)-1, 0)
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// Write saves the baseline, and returns the number of entries.
func (b *Baseline) Write() (int, error) {
	if err := b.checkReplaceable(); err != nil {
		return 0, err
	}
	entries := b.sorted()
	data, err := format(entries)
	if err != nil {
		return 0, err
	}
	return len(entries), b.dir.WriteFile(b.path, data)
}

// format puts each entry on a line of its own, so that branches merge well.
func format(entries []entry) ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "{\n  \"version\": %d,\n  \"baseline\": [", version)
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for i, e := range entries {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n    ")
		if err := encoder.Encode(e); err != nil {
			return nil, err
		}
		text.Truncate(text.Len() - len("\n")) // Encode ends the line, but a comma may have to follow.
	}
	text.WriteString("\n  ]\n}\n")
	return text.Bytes(), nil
}

// checkReplaceable keeps `--write-baseline web.yaml` from destroying a manifest. It does not
// parse the file, so that a baseline with merge conflicts can be recorded again.
func (b *Baseline) checkReplaceable() error {
	if !b.dir.IsFile(b.path) {
		return nil
	}
	data, err := b.dir.ReadFile(b.path)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(source.Text(data))
	if text == "" || strings.Contains(text, `"baseline":`) {
		return nil
	}
	const message = "%s exists and is not a baseline, so it was left alone; --write-baseline takes the file to write"
	return fmt.Errorf(message, b.path)
}
