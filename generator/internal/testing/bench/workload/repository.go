package workload

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// Repository is a Flux repository with one cluster, an app of policies, and a number of other apps.
type Repository struct {
	Apps int
	// Config adds a pregen.yaml, so that pregen need not look for the cluster.
	Config bool
}

// Overlays returns the folder that Flux builds for each of the Apps.
func (r Repository) Overlays() []string {
	var folders []string
	for app := range r.Apps {
		folders = append(folders, fmt.Sprintf("apps/app-%d/prod", app))
	}
	return folders
}

// Write writes the repository into a folder. repository.tmpl has its files.
func (r Repository) Write(dir string) error {
	parts, err := parseTemplates()
	if err != nil {
		return err
	}
	if err := writeFiles(dir, parts.Lookup("repository"), r); err != nil {
		return err
	}
	for app := range r.Apps {
		if err := writeFiles(dir, parts.Lookup("app"), app); err != nil {
			return err
		}
	}
	return nil
}

// writeFiles writes the result of a template, in which a line "== PATH" starts each file.
func writeFiles(dir string, part *template.Template, data any) error {
	var text bytes.Buffer
	if err := part.Execute(&text, data); err != nil {
		return err
	}
	for _, file := range strings.Split(text.String(), "\n== ")[1:] {
		name, content, _ := strings.Cut(file, "\n")
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
