package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/store"
)

// Seen is a disk.Log in short.
type Seen struct {
	Accesses    []disk.Access
	Fingerprint [sha256.Size]byte
}

// Cached returns a Runner that does a job only if the store has no result for the same job on the same files.
//
// Which files a job needs is known only once it has run. So a job has two entries: under the job,
// what it last asked of the disk, and under the job with the answers, its result. An edit changes
// an answer and with it the key, so that no entry is ever stale.
func Cached(runner Runner, entries *store.Store) Runner {
	return &cached{runner: runner, entries: entries}
}

// cached is for one load, during which the files stay as they are.
type cached struct {
	runner  Runner
	entries *store.Store
	// seen has the Seen of each jobKey, so that the questions about a release need not look again.
	seen sync.Map
}

func (c *cached) Run(job Job) Result {
	key, err := job.key()
	if err != nil || job.Task != nil && job.Task.Describe().AsksGit {
		return c.runner.Run(job)
	}
	var result Result
	expected, isKnown := c.expect(job, key)
	if isKnown && c.entries.Get(job.resultKey(key, expected), job.answerIn(&result)) {
		return result
	}
	result = c.runner.Run(job)
	if result.Seen == nil {
		return result
	}
	seen := *result.Seen
	result.Seen = nil
	c.seen.Store(key, seen)
	c.entries.Put(job.resultKey(key, seen), job.answerIn(&result))
	if !isKnown || !slices.Equal(seen.Accesses, expected.Accesses) {
		c.entries.Put(key.subject, seen.Accesses)
	}
	return result
}

// expect gives what the job would see now, if it asked what it did the last time.
func (c *cached) expect(job Job, key jobKey) (seen Seen, isKnown bool) {
	if known, found := c.seen.Load(key); found {
		return known.(Seen), true
	}
	if !c.entries.Get(key.subject, &seen.Accesses) {
		return Seen{}, false
	}
	seen.Fingerprint = job.Files.Ask(seen.Accesses).Fingerprint()
	c.seen.Store(key, seen)
	return seen, true
}

// answerIn points to the part of a result that a job is for. Decoding less is much quicker.
func (j Job) answerIn(result *Result) any {
	switch {
	case j.Lines != nil:
		return &result.Lines
	case j.Probe != nil:
		return &result.Answer
	}
	return result
}

// jobKey is equal for the same task on the same files, and so for all questions about one release.
type jobKey struct {
	// subject holds from one run to the next. Of the files it covers only the working folder, from
	// which messages write their paths.
	subject store.Key
	files   disk.Identity
}

func (j Job) key() (jobKey, error) {
	subject, err := digestOf(j.Files.Base, j.Chart, fmt.Sprintf("%T", j.Task), j.Task)
	return jobKey{subject: subject, files: j.Files.Identity()}, err
}

func (j Job) resultKey(key jobKey, seen Seen) store.Key {
	digest, _ := digestOf(key.subject[:], seen.Fingerprint[:], j.Lines, j.Probe) // These are only texts and numbers.
	return digest
}

func digestOf(parts ...any) (store.Key, error) {
	text, err := json.Marshal(parts)
	return sha256.Sum256(text), err
}

// fieldHiddenFromJSON names a field that a child would get, and that digestOf would leave out.
func fieldHiddenFromJSON(t reflect.Type, visited map[reflect.Type]bool) string {
	if visited[t] {
		return ""
	}
	visited[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return fieldHiddenFromJSON(t.Elem(), visited)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Tag.Get("json") == "-" {
				return t.String() + "." + field.Name
			}
			if hidden := fieldHiddenFromJSON(field.Type, visited); hidden != "" && field.IsExported() {
				return hidden
			}
		}
	}
	return ""
}
