package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// The limits on input. Each is far above anything real.
const (
	// MaxFileBytes bounds one file or stream.
	MaxFileBytes = 512 << 20
	// MaxDocumentBytes bounds what is parsed at once: a document, or one item
	// of a long List. The API server takes no object above 3 MiB.
	MaxDocumentBytes = 16 << 20
	// MaxDepth bounds the nesting of mappings and sequences.
	MaxDepth = 500
	// MaxAliasValues bounds the values that aliases add to one document.
	MaxAliasValues = 1_000_000
)

var errTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", MaxFileBytes>>20)

// ReadFile reads a file or a pipe, and refuses one above MaxFileBytes.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadOpen(file)
}

// ReadOpen is ReadFile for a file that is already open.
func ReadOpen(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileBytes {
		return nil, errTooLarge
	}
	if !info.Mode().IsRegular() {
		return ReadAll(file)
	}
	// A buffer of the right size never grows, which would copy a large file several times.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileBytes))
	return data.Bytes(), err
}

// ReadAll reads a stream, and refuses one above MaxFileBytes.
func ReadAll(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}
