package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReleasePacksEveryTarget(t *testing.T) {
	need(t, "bash", "tar", "zip", "unzip")
	dist := filepath.Join(t.TempDir(), "my dist")
	run(
		t,
		t.TempDir(),
		[]string{"DIST=" + dist, recordingGo(t)},
		filepath.Join(root, "scripts/release.sh"),
		"v1.2.3",
	).want(
		t,
		0,
	)

	checksums := read(t, dist, "checksums.txt")
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name := "schedlint_1.2.3_" + system + "_" + arch
			unpack := []string{"tar", "-xzOf", name + ".tar.gz", "schedlint"}
			if system == "windows" {
				unpack = []string{"unzip", "-p", name + ".zip", "schedlint.exe"}
			}
			run(
				t,
				dist,
				nil,
				unpack...).want(
				t,
				0,
				"CGO_ENABLED=0 GOOS="+system+" GOARCH="+arch,
				"-trimpath",
				"-s -w -X main.version=v1.2.3",
			)
			archive, err := os.ReadFile(filepath.Join(dist, unpack[2]))
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), unpack[2]))
		}
	}
}

func TestReleaseRefusesOddArguments(t *testing.T) {
	need(t, "bash")
	for arguments, said := range map[string]string{"": "give a version", "linux/amd64": "give a version", "v1.2.3 linux": "OS/ARCH"} {
		command := append([]string{"scripts/release.sh"}, strings.Fields(arguments)...)
		run(t, root, []string{"DIST=" + t.TempDir(), recordingGo(t)}, command...).want(t, 2, said)
	}
}
