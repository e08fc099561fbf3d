package disk

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Operation is a method of FS that looks at the disk. All its other methods are built on these.
type Operation byte

const (
	resolving Operation = iota
	checking
	statting
	listing
	reading
)

// Access is one question to the disk.
type Access struct {
	Operation Operation
	Path      string
}

// Log holds what some work has asked of the disk, with each answer in short. Work that sees nothing
// but an FS has the same result wherever those answers are the same. That work may read in parallel.
type Log struct {
	mutex   sync.Mutex
	answers map[Access]string
}

// NewLog returns an empty one.
func NewLog() *Log { return &Log{answers: map[Access]string{}} }

// Logging returns the same disk, which writes its answers to a log. A nil log stops that.
func (f FS) Logging(log *Log) FS {
	f.log = log
	return f
}

// Repeat logs the answers behind something that was made earlier, and is used again.
func (f FS) Repeat(earlier *Log) {
	if f.log != nil && earlier != nil {
		f.log.mutex.Lock()
		defer f.log.mutex.Unlock()
		maps.Copy(f.log.answers, earlier.answers)
	}
}

// Ask gives the answers that this disk has to some questions.
func (f FS) Ask(accesses []Access) *Log {
	log := NewLog()
	logged := f.Logging(log)
	// The answers, errors too, are wanted only in the log.
	for _, access := range accesses {
		switch path := access.Path; access.Operation {
		case resolving:
			logged.Real(path)
		case checking:
			_ = logged.Check(path)
		case statting:
			_, _ = logged.Stat(path)
		case listing:
			_, _ = logged.ReadDir(path)
		case reading:
			if !f.IsStream(path) {
				_, _ = logged.ReadNamed(path)
			}
		}
	}
	return log
}

// Accesses lists the questions, in a fixed order.
func (l *Log) Accesses() []Access {
	return slices.SortedFunc(maps.Keys(l.answers), func(a, b Access) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Operation, b.Operation))
	})
}

// Fingerprint is equal for logs of the same questions and answers.
func (l *Log) Fingerprint() [sha256.Size]byte {
	var text []byte
	for _, access := range l.Accesses() {
		text = append(text, byte(access.Operation))
		for _, part := range []string{access.Path, l.answers[access]} {
			text = binary.AppendUvarint(text, uint64(len(part)))
			text = append(text, part...)
		}
	}
	return sha256.Sum256(text)
}

// note calls describe only if there is a log, and the operation has not failed.
func (f FS) note(operation Operation, path string, err error, describe func() string) {
	if f.log == nil {
		return
	}
	var answer string
	if err != nil {
		answer = "failed: " + err.Error()
	} else {
		answer = describe()
	}
	f.log.mutex.Lock()
	defer f.log.mutex.Unlock()
	f.log.answers[Access{Operation: operation, Path: path}] = answer
}

// describeInfo leaves out times and permissions, which differ between checkouts.
func describeInfo(info fs.FileInfo) string {
	if info.Mode().IsRegular() {
		return strconv.FormatInt(info.Size(), 10)
	}
	return info.Mode().Type().String()
}

func describeEntries(entries []fs.DirEntry) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(entry.Type().String() + entry.Name() + "/")
	}
	return text.String()
}

func (c contents) describe() string {
	digest := c.digest()
	return string(digest[:])
}
