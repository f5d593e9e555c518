package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

const pullTimeout = 5 * time.Minute

func isFetchable(scheme string) bool { return scheme == "http" || scheme == "https" || scheme == "oci" }

func isURL(text string) bool { return strings.Contains(text, "://") }

// display spells a remote chart for messages.
func (c Chart) display() string {
	return strings.TrimRight(strings.TrimRight(redact.WithoutCredentials(c.URL), "/")+"/"+c.Name, "/")
}

// fetch returns a remote chart from the cache, or pulls it there. Its error has no place.
// A range is kept under its own text, so it gives the same version until the cache is cleared.
func fetch(r *build.Repository, c Chart) (*chart, *diag.Diagnostic) {
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", strings.TrimRight(c.URL, "/"), c.Name, c.Version)))
	found := build.Once(r, "helm pull", key, func() loaded {
		cached := filepath.Join(r.Cache, "helm", key+".tgz")
		if r.Cache != "" {
			// A file that is missing or damaged is pulled again.
			data, _ := os.ReadFile(cached)
			if kept, failed := unpack(data, "", &budget{}, 0); failed == nil {
				return loaded{chart: kept}
			}
		}
		data, failed := c.pull()
		if failed != nil {
			return loaded{failed: failed}
		}
		pulled, failed := unpack(data, "", &budget{}, 0)
		if failed != nil {
			return loaded{failed: diag.Errorf("was fetched, but is broken: %s", failed.Cause).Curef("use another version")}
		}
		if r.Cache != "" {
			if err := store(cached, data); err != nil {
				return loaded{failed: diag.Errorf("cannot be kept in the cache: %v", build.Cause(err)).Curef("make %s writable", r.Cache)}
			}
		}
		return loaded{chart: pulled}
	})
	return found.chart, found.failed
}

// store writes a file so that other processes see all of it or none.
func store(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(name), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(data)
	if err = errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), name)
}

func (c Chart) pull() ([]byte, *diag.Diagnostic) {
	address, err := url.Parse(c.URL)
	if err != nil || !isFetchable(address.Scheme) || address.Host == "" {
		return nil, diag.Errorf("has no http(s) or oci URL").Curef("correct the repository's URL")
	}
	var flags []string
	target, version := c.Name, c.Version
	switch {
	case address.Scheme == "oci":
		target = strings.TrimRight(strings.TrimRight(c.URL, "/")+"/"+c.Name, "/")
		if strings.HasPrefix(version, "sha256:") {
			target, version = target+"@"+version, ""
		}
	case c.Name == "":
		target = c.URL
	case isURL(c.Name):
		return nil, diag.Errorf("has a URL for a name").Curef("give the chart's name in its repository")
	default:
		flags = append(flags, "--repo="+c.URL)
	}
	if version != "" {
		flags = append(flags, "--version="+version)
	}
	attempt := func(more ...string) ([]byte, string, *diag.Diagnostic) {
		args := append(append(append([]string{"pull"}, flags...), more...), "--", target)
		return process{args: args, timeout: pullTimeout, pulls: true}.run()
	}
	var more []string
	if c.PlainHTTP {
		more = []string{"--plain-http"}
	}
	data, message, failed := attempt(more...)
	if host := address.Hostname(); strings.Contains(message, "HTTP response to HTTPS client") && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		data, message, failed = attempt("--plain-http")
	}
	if message != "" {
		return nil, diag.Errorf("cannot be fetched: %s", shortenPull(redact.WithoutCredentials(message))).Curef("check its URL, name and version with helm pull")
	}
	return data, failed
}

// shortenPull keeps the last of the causes that helm chains, if all of them are too long.
func shortenPull(message string) string {
	for len(message) > maxCause {
		_, rest, found := strings.Cut(message, ": ")
		if !found {
			break
		}
		message = rest
	}
	return shorten(message)
}

// readPulled returns the archive that helm pull left in a folder.
func readPulled(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), "helm_") {
			if info.Size() > 128<<20 {
				return nil, build.ErrTooVerbose
			}
			return os.ReadFile(filepath.Join(dir, entry.Name()))
		}
	}
	return nil, errors.New("it pulled no archive")
}
