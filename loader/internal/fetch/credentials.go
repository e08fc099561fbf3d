package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jdx/go-netrc"
	"helm.sh/helm/v3/pkg/helmpath"
	kubetransport "k8s.io/client-go/transport"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/yaml"
)

// repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	CAFile   string `json:"caFile"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	Insecure bool   `json:"insecure_skip_tls_verify"`
}

func readRepositories() ([]repository, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct{ Repositories []repository }
	// The decoder's own error could quote a password.
	if err != nil || yaml.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("%s is not a list of Helm repositories that can be read", path)
	}
	return file.Repositories, nil
}

// repositoryOf finds what Helm knows of an address, or of @NAME or alias:NAME.
func (c *client) repositoryOf(address string) (repository, error) {
	known, err := c.repositories()
	name := strings.TrimPrefix(strings.TrimPrefix(address, "@"), "alias:")
	for _, r := range known {
		r.URL = strings.TrimRight(r.URL, "/")
		if r.URL == address || name != address && r.Name == name {
			return r, nil
		}
	}
	if err == nil && name != address {
		err = fmt.Errorf("no repository was added to Helm as %s", name)
	}
	return repository{URL: address}, err
}

func (c *client) loginToRepository(r repository) (login, error) {
	l, err := c.loginTo(r.URL)
	if c.anonymous {
		return l, err
	}
	if r.Username != "" || r.Password != "" {
		l.username = r.Username
		l.password = r.Password
	}
	if err != nil || r.CAFile == "" && r.CertFile == "" && !r.Insecure {
		return l, err
	}
	own := newTransport(nil)
	own.TLSClientConfig, err = kubetransport.TLSConfigFor(&kubetransport.Config{
		TLS: kubetransport.TLSConfig{
			CAFile:   r.CAFile,
			CertFile: r.CertFile,
			KeyFile:  r.KeyFile,
			Insecure: r.Insecure && r.CAFile == "",
		},
	})
	l.own = own
	return l, err
}

// readRegistries may start a credential helper later, if one of the files names it.
func readRegistries() (credentials.Store, error) {
	helm, err := credentials.NewStore(
		cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json")),
		credentials.StoreOptions{},
	)
	if err != nil {
		return nil, err
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

// netrcLogin passes over a default entry, which would go to any host that a repository names.
func netrcLogin(host string) (username, password string) {
	home, _ := os.UserHomeDir()
	file, err := netrc.Parse(cmp.Or(os.Getenv("NETRC"), filepath.Join(home, ".netrc")))
	if err != nil {
		return "", ""
	}
	if machine := file.Machine(host); machine != nil && !machine.IsDefault {
		return machine.Get("login"), machine.Get("password")
	}
	return "", ""
}
