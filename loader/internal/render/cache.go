package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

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
	return runnerFunc(func(job Job) Result {
		subject, err := job.subject()
		if err != nil || job.Task != nil && job.Task.Describe().AsksGit {
			return runner.Run(job)
		}
		var accesses []disk.Access
		var result Result
		if entries.Get(subject, &accesses) {
			answers := job.Files.Ask(accesses).Fingerprint()
			if entries.Get(job.resultKey(subject, answers), &result) {
				return result
			}
		}
		result = runner.Run(job)
		seen := result.Seen
		if seen == nil {
			return result
		}
		result.Seen = nil
		entries.Put(job.resultKey(subject, seen.Fingerprint), result)
		if len(accesses) == 0 || !slices.Equal(seen.Accesses, accesses) {
			entries.Put(subject, seen.Accesses)
		}
		return result
	})
}

// subject is equal for the same task, and for all questions about the same release. Of the files
// it covers only the working folder, from which messages write their paths.
func (j Job) subject() (store.Key, error) {
	return digestOf(j.Files.Base, j.Chart, fmt.Sprintf("%T", j.Task), j.Task)
}

func (j Job) resultKey(subject store.Key, answers [sha256.Size]byte) store.Key {
	key, _ := digestOf(subject[:], answers[:], j.Lines, j.Probe) // These hold only texts and numbers.
	return key
}

func digestOf(parts ...any) (store.Key, error) {
	text, err := json.Marshal(parts)
	return sha256.Sum256(text), err
}
