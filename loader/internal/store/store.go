// Package store keeps values under keys, for the cache of what has been rendered.
//
// What is rendered may hold secrets. So each value is encrypted with its own key, which is a digest
// of all that it was made from, and is written nowhere: only someone who has the inputs can read the
// output. The cipher also detects a damaged or half-written entry, which then counts as absent. That
// makes parallel runs safe without a lock.
package store

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"slices"
)

// maxBytes is the size that a store is trimmed to.
const maxBytes = 256 << 20

// Key is a digest of everything that a value depends on.
type Key = [sha256.Size]byte

// Store is safe for concurrent use. It may forget any value, and reports no failure, since what it
// lacks can be made again.
type Store struct {
	medium medium
	// build keeps the values of different programs apart.
	build []byte
}

// medium holds the encrypted entries.
type medium interface {
	read(name string) []byte
	write(name string, entry []byte)
	close()
}

// InMemory returns a store that lasts as long as the process.
func InMemory() *Store { return &Store{medium: newMemory()} }

// Open returns a store that later runs of this build share. It is in memory if the folder cannot be used.
func Open(path string) *Store {
	build, err := buildID()
	if err != nil {
		return InMemory()
	}
	entries, err := openFolder(path)
	if err != nil {
		return InMemory()
	}
	return &Store{medium: entries, build: build}
}

// Close lets go of the folder.
func (s *Store) Close() { s.medium.close() }

// Get decodes the value of a key into what value points to, and reports whether there is one.
func (s *Store) Get(key Key, value any) bool {
	name, sealer := s.entryOf(key)
	entry := s.medium.read(name)
	plain, err := sealer.Open(nil, nil, entry, nil)
	return err == nil && gob.NewDecoder(bytes.NewReader(plain)).Decode(value) == nil
}

// Put takes a value that package gob can encode.
func (s *Store) Put(key Key, value any) {
	var plain bytes.Buffer
	if gob.NewEncoder(&plain).Encode(value) == nil {
		name, sealer := s.entryOf(key)
		s.medium.write(name, sealer.Seal(nil, nil, plain.Bytes(), nil))
	}
}

// entryOf gives a name from which the cipher's key cannot be worked out.
func (s *Store) entryOf(key Key) (name string, sealer cipher.AEAD) {
	secret := sha256.Sum256(slices.Concat(s.build, key[:]))
	public := sha256.Sum256(secret[:])
	// Neither fails for a key of this size.
	block, _ := aes.NewCipher(secret[:])
	sealer, _ = cipher.NewGCMWithRandomNonce(block)
	return hex.EncodeToString(public[:]), sealer
}
