package store

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
)

// headBytes reaches past the build ID, a digest of the whole program that Go puts near its start.
// Reading all of the program would take longer than many a run.
const headBytes = 64 << 10

// buildID differs between programs that may render differently.
func buildID() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	info, err := program.Stat()
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	versions, _ := debug.ReadBuildInfo() // A program without them still has its size and its start.
	fmt.Fprintln(hash, info.Size(), versions)
	_, err = io.Copy(hash, io.LimitReader(program, headBytes))
	return hash.Sum(nil), err
}
