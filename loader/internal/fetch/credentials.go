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

// helmRepository is an entry of Helm's repositories.yaml.
type helmRepository struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	CAFile   string `json:"caFile"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	Insecure bool   `json:"insecure_skip_tls_verify"`
}

func readHelmRepositories() ([]helmRepository, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct{ Repositories []helmRepository }
	// The decoder's own error could quote a password.
	if err != nil || yaml.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("%s is not a list of Helm repositories that can be read", path)
	}
	return file.Repositories, nil
}

// helmRepositoryOf finds what Helm knows of an address, or of @NAME or alias:NAME.
func (c *client) helmRepositoryOf(address string) (helmRepository, error) {
	known, err := c.helmRepositories()
	name := strings.TrimPrefix(strings.TrimPrefix(address, "@"), "alias:")
	isAlias := name != address
	for _, repository := range known {
		repository.URL = strings.TrimRight(repository.URL, "/")
		hasTheName := isAlias && repository.Name == name
		if repository.URL == address || hasTheName {
			return repository, nil
		}
	}
	if err == nil && isAlias {
		err = fmt.Errorf("no repository was added to Helm as %s", name)
	}
	return helmRepository{URL: address}, err
}

// loginToRepository adds the password and the TLS settings that Helm has for a repository.
func (c *client) loginToRepository(repository helmRepository) (login, error) {
	l, err := c.loginTo(repository.URL)
	if err != nil || c.anonymous {
		return l, err
	}
	if repository.Username != "" || repository.Password != "" {
		l.username = repository.Username
		l.password = repository.Password
	}
	hasTLSSettings := repository.CAFile != "" || repository.CertFile != "" || repository.Insecure
	if !hasTLSSettings {
		return l, nil
	}
	settings := kubetransport.TLSConfig{
		CAFile:   repository.CAFile,
		CertFile: repository.CertFile,
		KeyFile:  repository.KeyFile,
		Insecure: repository.Insecure && repository.CAFile == "",
	}
	withTLS := newTransport(nil)
	withTLS.TLSClientConfig, err = kubetransport.TLSConfigFor(&kubetransport.Config{TLS: settings})
	l.toOrigin = withTLS
	return l, err
}

// readRegistryLogins reads Helm's logins, and Docker's as a fallback. The store
// may later start a credential helper, if one of the files names it.
func readRegistryLogins() (credentials.Store, error) {
	helmConfig := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(helmConfig, credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

// netrcLogin gives a host's entry of .netrc. It passes over a default entry,
// whose password would go to any host that a repository names.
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
