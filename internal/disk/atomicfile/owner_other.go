//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file inherits its folder's access.
func keepOwner(*os.File, fs.FileInfo) {}

// mayWrite leaves it to the mode, which shows the read-only attribute.
func mayWrite(string) bool { return true }
