package atomicfile

import (
	"os"
	"sync"
)

// scratchFolders holds the paths of those that have not been removed.
var scratchFolders sync.Map

// Scratch makes a temporary folder, which Halt removes if the caller has not.
func Scratch(parent, prefix string) (dir string, remove func(), err error) {
	writing.RLock()
	defer writing.RUnlock()
	dir, err = os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", nil, err
	}
	scratchFolders.Store(dir, true)
	return dir, func() { removeScratch(dir) }, nil
}

func removeScratch(dir string) {
	_ = os.RemoveAll(dir) // What stays behind is never read.
	scratchFolders.Delete(dir)
}
