package remote

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/schema"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// LockFile is the lock's usual name.
const LockFile = "schedlint.lock"

const lockVersion = 1

//go:embed lock.schema.json
var schemaText string

var lockSchema = schema.New(schemaText)

// Lock pins sources.
type Lock map[Key]Pin

// MarshalJSON makes the pins a part of a job's key in the cache. It is not the form of the lock's file.
func (l Lock) MarshalJSON() ([]byte, error) {
	pins := map[string]Pin{}
	for key, pin := range l {
		pins[fmt.Sprintf("%q", key)] = pin
	}
	return json.Marshal(pins)
}

// Key is what a lock knows a source by.
type Key struct {
	URL    string `json:"url"`
	Kind   Kind   `json:"kind"`
	Chart  string `json:"chart"`
	Wanted string `json:"wanted"`
	Filter string `json:"filter"`
	Layer  string `json:"layer"`
}

// Pin is what a source was resolved to. A git source's digest is its commit.
type Pin struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
}

// Key holds no credentials.
func (s Source) Key() Key {
	return Key{URL: s.Address(), Kind: s.Kind, Chart: s.Chart, Wanted: s.Version, Filter: s.Filter, Layer: s.Layer}
}

// Name is the same for every version of a source.
func (k Key) Name() string {
	// A chart in a registry can be named by its repository and its name, or by one address with both.
	if strings.HasPrefix(k.URL, "oci://") {
		return strings.TrimSuffix(trimmed(k.URL)+"/"+k.Chart, "/")
	}
	return trimmed(k.URL) + " " + k.Chart
}

const lockRemedy = "mend the line, or write the lock again with schedlint fetch --update"

// ReadLock gives an empty lock if there is none, or if it is broken.
func ReadLock(files disk.FS, path string) (Lock, *problem.Problem) {
	data, err := files.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	}
	if err != nil {
		return Lock{}, problem.At(path, 0, "cannot read the lock: %v", err)
	}
	tree, broken := parseLock(files, path, data)
	if broken != nil {
		return Lock{}, broken
	}
	lock := Lock{}
	for _, node := range source.Elements(source.Get(tree.Root, "sources")) {
		var entry struct {
			Key
			Pin
		}
		_ = schema.Decode(node, &entry) // The schema has checked its types.
		if earlier, isPinned := lock[entry.Key]; isPinned && earlier != entry.Pin {
			const message = "the lock pins %s twice, as after a merge"
			return Lock{}, problem.At(path, node.Line, message, entry.URL).Fix(lockRemedy)
		}
		lock[entry.Key] = entry.Pin
	}
	return lock, nil
}

func parseLock(files disk.FS, path string, data []byte) (*source.Tree, *problem.Problem) {
	unusable := func(mistake *source.Error) *problem.Problem {
		return problem.At(path, mistake.Location.Line, "the lock cannot be used: %s", mistake.Message).Fix(lockRemedy)
	}
	tree, mistake := source.ParseOne(files.Show(path), data)
	if mistake != nil {
		return nil, unusable(mistake)
	}
	version := source.Get(tree.Root, "version")
	if source.TypeOf(version) == source.Number && source.Float(version) > lockVersion {
		const message = "this is a version %s lock, and this schedlint reads up to version %d"
		return nil, problem.At(path, version.Line, message, version.Value, lockVersion).Fix("upgrade schedlint")
	}
	if mistakes := lockSchema.Check(tree); len(mistakes) > 0 {
		return nil, unusable(mistakes[0])
	}
	return tree, nil
}

// Text is sorted, and has one source to a line, so that branches merge.
func (l Lock) Text() []byte {
	var lines []string
	for key, pin := range l {
		lines = append(lines, lockLine(key, pin))
	}
	slices.Sort(lines)
	// The blank lines keep git from taking changes to neighbours for a conflict.
	entries := strings.Join(lines, "\n")
	return fmt.Appendf(nil, "# Written by schedlint fetch. Commit it.\nversion: %d\nsources:\n%s", lockVersion, entries)
}

func lockLine(key Key, pin Pin) string {
	var fields []string
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, name+": "+strconv.Quote(value))
		}
	}
	add("url", key.URL)
	add("kind", string(key.Kind))
	add("chart", key.Chart)
	add("wanted", key.Wanted)
	add("filter", key.Filter)
	add("layer", key.Layer)
	add("version", pin.Version)
	add("digest", pin.Digest)
	return "  - {" + strings.Join(fields, ", ") + "}\n"
}
