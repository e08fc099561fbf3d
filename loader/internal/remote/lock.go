package remote

import (
	"cmp"
	_ "embed"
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
func (s Source) Key() Key { return Key{s.Address(), s.Kind, s.Chart, s.Version, s.Filter, s.Layer} }

// Name is the same for every version of a source.
func (k Key) Name() string {
	// A registry has a chart at the address of its repository, and under its name.
	if strings.HasPrefix(k.URL, "oci://") {
		return strings.TrimSuffix(trimmed(k.URL)+"/"+k.Chart, "/")
	}
	return trimmed(k.URL) + " " + k.Chart
}

// ReadLock gives an empty lock if there is none.
func ReadLock(files disk.FS, path string) (Lock, *problem.Problem) {
	const remedy = "mend the line, or write the lock again with schedlint fetch --update"
	lock := Lock{}
	data, err := files.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	} else if err != nil {
		return lock, problem.At(path, 0, "cannot read the lock: %v", err)
	}
	tree, mistake := source.ParseOne(files.Show(path), data)
	if mistake == nil {
		if declared := source.Get(
			tree.Root,
			"version",
		); source.TypeOf(declared) == source.Number &&
			source.Float(declared) > lockVersion {
			return lock, problem.At(
				path,
				declared.Line,
				"this is a version %s lock, and this schedlint reads up to version %d",
				declared.Value,
				lockVersion,
			).Fix(
				"upgrade schedlint",
			)
		}
		mistake = cmp.Or(lockSchema.Check(tree)...)
	}
	if mistake != nil {
		return lock, problem.At(path, mistake.Location.Line, "the lock cannot be used: %s", mistake.Message).Fix(remedy)
	}
	for _, node := range source.Elements(source.Get(tree.Root, "sources")) {
		var entry struct {
			Key
			Pin
		}
		_ = schema.Decode(node, &entry) // The schema has checked its types.
		if earlier, twice := lock[entry.Key]; twice && earlier != entry.Pin {
			return Lock{}, problem.At(
				path,
				node.Line,
				"the lock pins %s twice, as after a merge",
				entry.URL,
			).Fix(
				remedy,
			)
		}
		lock[entry.Key] = entry.Pin
	}
	return lock, nil
}

// Text is sorted, and has one source to a line, so that branches merge.
func (l Lock) Text() []byte {
	var lines []string
	for key, pin := range l {
		var fields []string
		for _, field := range [][2]string{
			{"url", key.URL}, {"kind", string(key.Kind)}, {"chart", key.Chart}, {"wanted", key.Wanted}, {"filter", key.Filter}, {"layer", key.Layer},
			{"version", pin.Version}, {"digest", pin.Digest},
		} {
			if field[1] != "" {
				fields = append(fields, field[0]+": "+strconv.Quote(field[1]))
			}
		}
		lines = append(lines, "  - {"+strings.Join(fields, ", ")+"}\n")
	}
	slices.Sort(lines)
	// The blank lines keep git from taking changes to neighbours for a conflict.
	return fmt.Appendf(
		nil,
		"# Written by schedlint fetch. Commit it.\nversion: %d\nsources:\n%s",
		lockVersion,
		strings.Join(lines, "\n"),
	)
}
