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

// file has a key that no report has, so that neither is taken for the other.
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
		b.entries[e.fault] = append(b.entries[e.fault], e)
	}
	return b, nil
}

// Over returns an empty baseline that is to replace the one at path.
func Over(dir disk.Dir, path string) *Baseline {
	b := New(dir, path)
	// Reading a pipe would wait for ever, and recording is how to mend a file that does not open.
	if dir.IsFile(path) {
		b.replaced, _ = Read(dir, path)
	}
	return b
}

func parse(path, text string) ([]entry, error) {
	var contents file
	// A mistyped field does not stop the decoder, so the version is read even
	// if a newer format has changed the rest.
	err := json.Unmarshal([]byte(text), &contents)
	if syntax, broken := errors.AsType[*json.SyntaxError](err); broken {
		line := 1 + strings.Count(text[:min(max(int(syntax.Offset)-1, 0), len(text))], "\n")
		return nil, fmt.Errorf(
			"%s:%d: the baseline is not valid JSON (%w); record it again with --write-baseline",
			path,
			line,
			err,
		)
	}
	switch {
	case contents.Version > version:
		return nil, fmt.Errorf(
			"%s is a version %d baseline, and this schedlint reads up to version %d; upgrade schedlint",
			path,
			contents.Version,
			version,
		)
	case err != nil || contents.Version < 1 || contents.Baseline == nil:
		return nil, fmt.Errorf("%s is not a baseline; record one with --write-baseline", path)
	}
	return contents.Baseline, nil
}

// Write saves the baseline, sorted and with an entry a line so that branches
// merge well, and returns the number of entries.
func (b *Baseline) Write() (int, error) {
	if err := b.checkReplaceable(); err != nil {
		return 0, err
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "{\n  \"version\": %d,\n  \"baseline\": [", version)
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	entries := b.sorted()
	for i, e := range entries {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n    ")
		if err := encoder.Encode(e); err != nil {
			return 0, err
		}
		text.Truncate(text.Len() - len("\n"))
	}
	text.WriteString("\n  ]\n}\n")
	return len(entries), b.dir.WriteFile(b.path, text.Bytes())
}

// checkReplaceable keeps `--write-baseline web.yaml` from destroying a manifest.
// A baseline with merge conflicts may be replaced: that is how to mend it.
func (b *Baseline) checkReplaceable() error {
	if b.dir.IsFile(b.path) {
		data, err := b.dir.ReadFile(b.path)
		if err != nil {
			return err
		}
		if text := strings.TrimSpace(source.Text(data)); text != "" && !strings.Contains(text, `"baseline":`) {
			return fmt.Errorf(
				"%s exists and is not a baseline, so it was left alone; --write-baseline takes the file to write",
				b.path,
			)
		}
	}
	return nil
}
