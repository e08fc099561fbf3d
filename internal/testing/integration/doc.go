// Package integration holds only tests: of the GitHub Action, the workflows,
// the pre-commit hooks and the release script.
//
// Those that compile the whole program afresh are behind a build tag:
//
//	go test -tags install -timeout 30m ./internal/testing/integration
package integration
