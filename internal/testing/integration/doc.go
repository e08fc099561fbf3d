// Package integration holds only tests: of the GitHub Action, the workflows,
// the pre-commit hooks, the release script, and fetching from servers that the
// tests start on this machine. They run the built command, as a user would.
//
// Those that compile the whole program afresh are behind a build tag:
//
//	go test -tags install -timeout 30m ./internal/testing/integration
package integration
