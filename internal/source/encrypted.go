package source

import (
	"bytes"
	"regexp"
	"slices"
)

// encryptedStarts are how files begin that git-crypt, Ansible, age, GnuPG, transcrypt and Strongbox have encrypted.
var encryptedStarts = []string{
	"\x00GITCRYPT",
	"$ANSIBLE_VAULT",
	"age-encryption.org/",
	"-----BEGIN AGE ",
	"-----BEGIN PGP MESSAGE",
	"U2FsdGVk",
	"# STRONGBOX",
}

// SOPSValue starts a value that SOPS has encrypted.
const SOPSValue = "ENC[AES256_GCM,"

// sopsWhole matches a file that SOPS has encrypted as one value, as it does with a format that it does not know.
var sopsWhole = regexp.MustCompile(`^\s*\{\s*"data":\s*"ENC\[`)

// IsEncrypted reports whether all of a file is encrypted, so that not even its keys can be read.
func IsEncrypted(data []byte) bool {
	startsFile := func(start string) bool { return bytes.HasPrefix(data, []byte(start)) }
	return slices.ContainsFunc(encryptedStarts, startsFile) || sopsWhole.Match(data)
}
