package helm

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

const (
	valuesFile = "values.yaml"
	schemaFile = "values.schema.json"
)

// chart is a chart in memory. Releases share one, so each edits only its own clone.
type chart struct {
	metadata
	// label is how messages spell the chart's folder, and dir its path in the repository, or "".
	label, dir string
	// declaredIn is the file that lists the dependencies, and locked what its lock file pins.
	declaredIn string
	locked     []dependency
	files      []file
	subcharts  []*chart

	schemaDropped bool
}

// file is a file of a chart, or one that helm is given beside it.
type file struct {
	name string
	data []byte
}

type metadata struct {
	Name         string       `json:"name"`
	Version      string       `json:"version"`
	Dependencies []dependency `json:"dependencies"`
}

type dependency struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Repository string   `json:"repository"`
	Alias      string   `json:"alias"`
	Condition  string   `json:"condition"`
	Tags       []string `json:"tags"`
}

// budget bounds a chart with all its subcharts, which links, archives and dependencies can multiply.
type budget struct{ files, bytes int }

const maxDepth = 32

func (b *budget) spend(size int) bool {
	b.files, b.bytes = b.files+1, b.bytes+size
	return b.files <= 50_000 && b.bytes <= 128<<20
}

func tooLarge(label string) *diag.Diagnostic {
	return diag.InFile(label, 0).Errorf("the chart passes 128 MiB, 50,000 files or %d levels", maxDepth).Curef("list what it does not need in .helmignore")
}

// newChart sorts files into a chart and its subcharts. An empty label stands for the chart's name.
func newChart(files []file, label, dir string, spent *budget, depth int) (*chart, *diag.Diagnostic) {
	if depth > maxDepth {
		return nil, tooLarge(label)
	}
	c := &chart{label: label, dir: dir, declaredIn: build.ChartFile}
	var entries []string
	nested := map[string][]file{}
	for _, f := range files {
		rest, inCharts := strings.CutPrefix(f.name, "charts/")
		entry, inner, inFolder := strings.Cut(rest, "/")
		switch {
		case !inCharts || (!inFolder && path.Ext(entry) == ".prov"):
			c.files = append(c.files, f)
		case strings.IndexAny(entry, "_.") != 0:
			if nested[entry] == nil {
				entries = append(entries, entry)
			}
			nested[entry] = append(nested[entry], file{inner, f.data})
		}
	}
	if failed := c.readMetadata(); failed != nil {
		return nil, failed
	}
	c.label = cmp.Or(c.label, c.Name)
	c.confineSchema()
	for _, entry := range entries {
		sub, failed := c.newSubchart(path.Join("charts", entry), nested[entry], spent, depth+1)
		if failed != nil {
			return nil, failed
		}
		c.subcharts = append(c.subcharts, sub)
	}
	return c, nil
}

func (c *chart) newSubchart(name string, files []file, spent *budget, depth int) (*chart, *diag.Diagnostic) {
	switch {
	case files[0].name == "" && path.Ext(name) == ".tgz":
		return unpack(files[0].data, c.spell(name), spent, depth)
	case c.dir == "":
		return newChart(files, c.spell(name), "", spent, depth)
	}
	return newChart(files, c.spell(name), path.Join(c.dir, name), spent, depth)
}

func (c *chart) readMetadata() *diag.Diagnostic {
	if _, found := c.file(build.ChartFile); !found {
		return diag.InFile(c.label, 0).Errorf("is no chart: it has no %s", build.ChartFile).Curef("correct the path, add the file, or check .helmignore")
	}
	// Charts of apiVersion v1 list their dependencies apart.
	for _, name := range []string{build.ChartFile, "requirements.yaml"} {
		if data, found := c.file(name); found {
			if err := yaml.Unmarshal(data, &c.metadata); err != nil {
				return yamlError(c.spell(name), err)
			}
			c.declaredIn = name
		}
	}
	var lock metadata
	if data, _ := c.file(strings.TrimSuffix(c.declaredIn, ".yaml") + ".lock"); yaml.Unmarshal(data, &lock) == nil {
		c.locked = lock.Dependencies
	}
	return nil
}

func (c *chart) file(name string) (data []byte, found bool) {
	if i := slices.IndexFunc(c.files, func(f file) bool { return f.name == name }); i >= 0 {
		return bytes.TrimPrefix(c.files[i].data, []byte("\ufeff")), true
	}
	return nil, false
}

// removeFile removes a file, and leaves the list that clones share as it is.
func (c *chart) removeFile(name string) {
	c.files = slices.DeleteFunc(slices.Clone(c.files), func(f file) bool { return f.name == name })
}

func (c *chart) setFile(name string, data []byte) {
	c.removeFile(name)
	c.files = append(c.files, file{name, data})
}

func (c *chart) spell(name string) string { return filepath.Join(c.label, filepath.FromSlash(name)) }

func (c *chart) place(name string) diag.Place { return diag.InFile(c.spell(name), 0) }

// all yields the chart and its subcharts, to any depth.
func (c *chart) all(yield func(*chart) bool) { c.each(yield) }

func (c *chart) each(yield func(*chart) bool) bool {
	return yield(c) && !slices.ContainsFunc(c.subcharts, func(sub *chart) bool { return !sub.each(yield) })
}

// clone copies the tree of charts. The lists of files stay shared.
func (c *chart) clone() *chart {
	cloned := *c
	cloned.subcharts = nil
	for _, sub := range c.subcharts {
		cloned.subcharts = append(cloned.subcharts, sub.clone())
	}
	return &cloned
}

// locate returns how messages spell a file that helm calls top/charts/alias/templates/job.yaml, or "".
func (c *chart) locate(source string) string {
	_, name, _ := strings.Cut(source, "/")
	rest, inCharts := strings.CutPrefix(name, "charts/")
	if !inCharts {
		if _, found := c.file(name); found {
			return c.spell(name)
		}
		return ""
	}
	alias, _, _ := strings.Cut(rest, "/")
	wanted := dependency{Name: alias}
	if i := slices.IndexFunc(c.Dependencies, func(d dependency) bool { return cmp.Or(d.Alias, d.Name) == alias }); i >= 0 {
		wanted = c.Dependencies[i]
	}
	if sub := c.subchartFor(wanted); sub != nil {
		return sub.locate(rest)
	}
	return ""
}

// subchartFor returns the subchart of a dependency's name, one of a fitting version before others, or nil.
func (c *chart) subchartFor(d dependency) (named *chart) {
	for _, sub := range c.subcharts {
		if sub.Name == d.Name && satisfies(sub.Version, d.Version) {
			return sub
		} else if sub.Name == d.Name && named == nil {
			named = sub
		}
	}
	return named
}
