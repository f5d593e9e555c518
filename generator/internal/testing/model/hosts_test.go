package model

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/cli"
)

// document is an object in a file. Those of one file are in their order there.
type document struct {
	path  string
	value fields
	style style
	// text is as pregen left it, or "" once the author has changed the document.
	text string
	// place is the path and index that a ResourceList's text holds.
	place string
}

// host holds a package in the form that pregen gets it in.
type host interface {
	// save replaces the package, and gives each document its text.
	save(t *rapid.T, documents []*document)
	render(t *rapid.T) outcome
	// contents returns the package's bytes.
	contents() map[string]string
	// load returns the package's documents. known has values by their text.
	load(t *rapid.T, known map[string]*document) []*document
}

type outcome struct {
	exit           int
	stdout, stderr string
}

func run(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	exit := cli.Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{exit, stdout.String(), stderr.String()}
}

func parse[V any](t *rapid.T, text string) (value V) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
	return value
}

const (
	listHead        = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	pathAnnotation  = "internal.config.kubernetes.io/path"
	indexAnnotation = "internal.config.kubernetes.io/index"
)

// resourceList is kpt, in memory. Each item is the text of a list of one.
type resourceList struct{ items []string }

func (l *resourceList) save(t *rapid.T, documents []*document) {
	l.items = nil
	counts := map[string]int{}
	for _, d := range documents {
		index := strconv.Itoa(counts[d.path])
		counts[d.path]++
		if place := d.path + ":" + index; d.text == "" || d.place != place {
			d.text, d.place = asItem(t, d.style.write(annotated(annotated(d.value, pathAnnotation, d.path), indexAnnotation, index))), place
		}
		l.items = append(l.items, d.text)
	}
}

// asItem passes a document through kpt's YAML library, which has a layout of its own and drops some comments.
func asItem(t *rapid.T, written string) string {
	node, err := yaml.Parse(strings.ReplaceAll(written, "\r\n", "\n"))
	require.NoError(t, err, written)
	item, err := yaml.Marshal(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node.YNode()}})
	require.NoError(t, err, written)
	if yaml.Unmarshal(item, &yaml.Node{}) != nil {
		// It breaks on a comment between a key and an anchor, and so would kpt. Another host may send the text as it is.
		return "- " + strings.ReplaceAll(strings.TrimSpace(strings.ReplaceAll(written, "\r\n", "\n")), "\n", "\n  ") + "\n"
	}
	return string(item)
}

func (l *resourceList) render(t *rapid.T) outcome {
	result := run(listHead + strings.Join(l.items, ""))
	body, found := strings.CutPrefix(result.stdout, listHead)
	require.True(t, found, "the output is no ResourceList: %v", result)
	if end := strings.Index(body, "\nresults:\n"); end >= 0 {
		body = body[:end+1]
	}
	l.items = nil
	for item := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(body, "- "), "\n"), "\n- ") {
		l.items = append(l.items, "- "+item+"\n")
	}
	return result
}

func (l *resourceList) contents() map[string]string {
	var all strings.Builder
	for _, item := range l.items {
		all.WriteString(steady(item))
	}
	return map[string]string{"items": all.String()}
}

// steady resets the indentation of a comment that ends an item. The YAML library
// reads it as the innermost key's if another item follows, and kpt puts it back.
func steady(item string) string {
	last := strings.LastIndexByte(item[:len(item)-1], '\n') + 1
	if line := strings.TrimLeft(item[last:], " "); strings.HasPrefix(line, "#") {
		return item[:last] + "  " + line
	}
	return item
}

func (l *resourceList) load(t *rapid.T, known map[string]*document) []*document {
	var documents []*document
	indexes, taken := map[*document]int{}, map[string]bool{}
	for _, item := range l.items {
		d := &document{text: item}
		if same := known[item]; same != nil {
			*d = *same
		} else {
			o := parse[[]fields](t, item)[0]
			d.path = annotation(o, pathAnnotation)
			d.place = d.path + ":" + annotation(o, indexAnnotation)
			d.value = annotated(annotated(o, pathAnnotation, nil), indexAnnotation, nil)
		}
		index, err := strconv.Atoi(strings.TrimPrefix(d.place, d.path+":"))
		require.True(t, err == nil && d.path != "" && !taken[d.place], "an item has no place of its own:\n%s", item)
		documents, indexes[d], taken[d.place] = append(documents, d), index, true
	}
	slices.SortFunc(documents, func(a, b *document) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(indexes[a], indexes[b]))
	})
	return documents
}

// folder is a package on disk, for render --write.
type folder struct {
	dir   string
	flags []string
	// saved is what is to be on disk at the next render, and written what is there.
	saved, written map[string]string
}

func (f *folder) save(_ *rapid.T, documents []*document) {
	f.saved = map[string]string{}
	for _, d := range documents {
		if d.text == "" {
			d.text = d.style.write(d.value)
		}
		if strings.HasSuffix(f.saved[d.path], "\r\n") {
			f.saved[d.path] += "---\r\n"
		} else if f.saved[d.path] != "" {
			f.saved[d.path] += "---\n"
		}
		f.saved[d.path] += d.text
	}
}

func (f *folder) render(t *rapid.T) outcome { return f.renderPart(t, ".") }

func (f *folder) renderPart(t *rapid.T, dir string) outcome {
	for path := range f.written {
		if _, kept := f.saved[path]; !kept {
			require.NoError(t, os.Remove(filepath.Join(f.dir, path)))
		}
	}
	for path, content := range f.saved {
		if written, exists := f.written[path]; !exists || content != written {
			file := filepath.Join(f.dir, path)
			require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
			require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		}
	}
	result := run("", append([]string{"render", "--write", filepath.Join(f.dir, dir)}, f.flags...)...)
	f.written = map[string]string{}
	files := os.DirFS(filepath.Dir(f.dir))
	require.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		f.written[strings.TrimPrefix("../"+path, "../"+filepath.Base(f.dir)+"/")] = string(content)
		return err
	}))
	f.saved = maps.Clone(f.written)
	return result
}

func (f *folder) contents() map[string]string { return f.saved }

var separator = regexp.MustCompile(`(?m)^---\r?\n`)

func (f *folder) load(t *rapid.T, known map[string]*document) []*document {
	var documents []*document
	for _, path := range slices.Sorted(maps.Keys(f.saved)) {
		for _, part := range separator.Split(f.saved[path], -1) {
			d := &document{path: path, text: part}
			if same := known[part]; same != nil {
				d.value = same.value
			} else {
				d.value = parse[fields](t, part)
			}
			require.NotEmpty(t, d.value, "%s has an empty document", path)
			documents = append(documents, d)
		}
	}
	return documents
}
