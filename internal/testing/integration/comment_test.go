package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const writingToken = "the-token-that-writes"

type comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User author `json:"user"`
}

type author struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// pullRequest is a mock of GitHub's API for the comments on pull request 7 of team/shop.
type pullRequest struct {
	mutex    sync.Mutex
	comments []comment
}

// serve returns the variables of a runner that has been started for the pull request.
func (p *pullRequest) serve(t *testing.T) []string {
	need(t, "curl", "jq")
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/team/shop/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		onPage := p.comments[min((page-1)*size, len(p.comments)):min(page*size, len(p.comments))]
		_ = json.NewEncoder(w).Encode(append([]comment{}, onPage...))
	})
	routes.HandleFunc("POST /repos/team/shop/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		p.comments = append(p.comments, comment{ID: len(p.comments), User: author{"github-actions[bot]", "Bot"}})
		p.fill(w, r, len(p.comments)-1)
	})
	routes.HandleFunc("PATCH /repos/team/shop/issues/comments/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		p.fill(w, r, id)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if r.Method != http.MethodGet && r.Header.Get("Authorization") != "Bearer "+writingToken {
			http.Error(w, "Resource not accessible by integration", http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	event := newFolder(t, map[string]string{"event.json": `{"pull_request": {"number": 7}}`})
	return []string{
		"GITHUB_API_URL=" + server.URL,
		"GITHUB_REPOSITORY=team/shop",
		"GITHUB_EVENT_NAME=pull_request",
		"GITHUB_EVENT_PATH=" + filepath.Join(event, "event.json"),
		"NO_PROXY=127.0.0.1",
	}
}

func (p *pullRequest) fill(w http.ResponseWriter, r *http.Request, id int) {
	const mostCharacters = 65536
	if json.NewDecoder(r.Body).Decode(&p.comments[id]) != nil || len(p.comments[id].Body) > mostCharacters {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
}

func TestActionKeepsOneCommentUpToDate(t *testing.T) {
	request := &pullRequest{}
	for id := range 150 {
		request.comments = append(request.comments, comment{ID: id, Body: "Thanks", User: author{"someone", "User"}})
	}
	runner := request.serve(t)
	workspace := newFolder(t, map[string]string{"web.yaml": onePerNode("5"), "nodes.yaml": threeNodes})
	inputs := map[string]string{"inventory": "nodes.yaml", "comment": "true", "token": writingToken}
	runAction(t, workspace, inputs, runner...).want(t, 1)
	wantText(t, request.comments[150].Body, "## schedlint: 1 error")

	// A person's copy of the comment is not the one to update.
	request.comments[0].Body = request.comments[150].Body
	write(t, workspace, map[string]string{"web.yaml": onePerNode("2")})
	runAction(t, workspace, inputs, runner...).want(t, 0)
	wantText(t, request.comments[0].Body, "## schedlint: 1 error")
	wantText(t, request.comments[150].Body, "## schedlint: no findings")
	if len(request.comments) != 151 {
		t.Errorf("there are now %d comments", len(request.comments))
	}
}

func TestActionCutsALongComment(t *testing.T) {
	request := &pullRequest{}
	var pods strings.Builder
	for i := range 400 {
		fmt.Fprintf(&pods, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {container: []}}\n", i)
	}
	inputs := map[string]string{"comment": "true", "token": writingToken}
	got := runAction(t, newFolder(t, map[string]string{"pods.yaml": pods.String()}), inputs, request.serve(t)...)
	wantText(t, request.comments[0].Body, "default/p0", "The job summary has the rest.")
	if strings.Contains(got.output, "could not be posted") {
		t.Errorf("the comment was refused:\n%s", got.output)
	}
}

func TestActionFallsBackOnTheSummary(t *testing.T) {
	request := &pullRequest{}
	inputs := map[string]string{"comment": "true", "token": "the-token-of-a-fork"}
	got := runAction(t, newFolder(t, map[string]string{"web.yaml": onePerNode("1")}), inputs, request.serve(t)...)
	got.want(t, 0, "::notice title=schedlint::The comment could not be posted", "403")
	wantText(t, got.summary, "## schedlint: no findings")
	if strings.Contains(got.output, inputs["token"]) {
		t.Errorf("the token is in the log:\n%s", got.output)
	}
}

func TestActionPostsNothingUnasked(t *testing.T) {
	request := &pullRequest{}
	workspace := newFolder(t, map[string]string{"web.yaml": onePerNode("1")})
	runAction(t, workspace, map[string]string{"token": writingToken}, request.serve(t)...).want(t, 0)
	if len(request.comments) > 0 {
		t.Errorf("it posted %v", request.comments)
	}
}
