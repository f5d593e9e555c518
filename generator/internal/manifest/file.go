package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

var (
	utf8BOM   = []byte("\ufeff")
	separator = []byte("---")
)

// File is a text of YAML or JSON documents.
type File struct {
	origin object.Origin
	data   []byte
	json   bool
	// untyped is set if a document may lack its apiVersion or its kind.
	untyped   bool
	documents []*document
	// tail is what follows the last document: a last separator, or blanks.
	tail []byte
}

// document is one document and the text around it.
type document struct {
	// lead is the separator before the document, and raw the document, both as
	// in the file. text is raw with plain line ends.
	lead, raw, text []byte
	line            int
	// root is nil if the document has only comments.
	root    *yaml.Node
	objects []*object.Object
	// slots has the node that each object was read from.
	slots map[*yaml.Node]*object.Object
	// list is set if the document is a ResourceList.
	list *ResourceList
	errs diag.List
}

// Parse reads the documents of a file. Its objects get the origin, with their lines.
func Parse(data []byte, origin object.Origin) (*File, diag.List) {
	return parse(&File{origin: origin, data: data})
}

// ParseUntyped is Parse for a tool's own file, in which apiVersion and kind are optional.
func ParseUntyped(data []byte, origin object.Origin) (*File, diag.List) {
	return parse(&File{origin: origin, data: data, untyped: true})
}

func parse(f *File) (*File, diag.List) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.data)
	if err != nil {
		return f, diag.List{diag.InFile(f.origin.File, 0).Errorf("cannot be decoded: %v", err).Curef("save it as UTF-8")}
	}
	// A flow-style YAML document also starts with a brace.
	if f.json = k8syaml.IsJSONBuffer(text) && utf8.Valid(text) && f.splitJSON(text); !f.json {
		if failed := f.splitYAML(text); failed != nil {
			return f, diag.List{failed}
		}
	}
	parallel.Each(len(f.documents), func(i int) {
		d := f.documents[i]
		if f.read(d); f.isStream() && d.list == nil {
			template := helmTemplate(d.text)
			if markStream(d.objects, template); len(d.errs) > 0 {
				placeErrors(d, template)
			}
		}
	})
	f.keepLooseComments()
	var errs diag.List
	for _, d := range f.documents {
		errs = append(errs, d.errs...)
	}
	return f, errs
}

// Data returns the bytes that the file was parsed from.
func (f *File) Data() []byte { return f.data }

// Value returns the plain value of the file's one document. It is nil if there are more.
func (f *File) Value() any {
	contents := f.contents()
	if len(contents) != 1 {
		return nil
	}
	value, _ := object.Open(contents[0].root).Value(contents[0].root)
	return value
}

// Objects returns the file's Kubernetes objects, with lists unwrapped.
func (f *File) Objects() []*object.Object {
	var objects []*object.Object
	for _, d := range f.documents {
		objects = append(objects, d.objects...)
	}
	return objects
}

// NonObjectLines returns the lines at which documents start that are no Kubernetes objects.
func (f *File) NonObjectLines() []int {
	return f.linesOf(func(d *document) bool { return len(d.objects) == 0 && !isList(d.root) })
}

// HasRemnant reports whether a document is no object, and looks like what a slip has left in place of
// one: plain text, an error message, or an object that has lost its head.
func (f *File) HasRemnant() bool {
	return len(f.linesOf(func(d *document) bool {
		root := d.root
		isMessage := root.Kind == yaml.MappingNode && len(root.Content) == 2 && strings.Contains(root.Content[1].Value, " ")
		return len(d.objects) == 0 && !isList(root) && !f.untyped &&
			(root.Kind == yaml.ScalarNode || isMessage || object.Field(root, "metadata") != nil || object.Field(root, "spec") != nil)
	})) > 0
}

// ListLines returns the lines at which Lists start.
func (f *File) ListLines() []int { return f.linesOf(func(d *document) bool { return isList(d.root) }) }

func (f *File) linesOf(selects func(*document) bool) (lines []int) {
	for _, d := range f.contents() {
		if selects(d) {
			lines = append(lines, d.lineOf(d.root.Line))
		}
	}
	return lines
}

// Empty reports whether the file has nothing but comments.
func (f *File) Empty() bool { return len(f.contents()) == 0 }

func (f *File) contents() []*document {
	return slices.DeleteFunc(slices.Clone(f.documents), func(d *document) bool { return d.root == nil })
}

// splitYAML pairs each document that the reader gives with its lines in the file.
func (f *File) splitYAML(rest []byte) *diag.Diagnostic {
	// The reader loses a last line without a newline if it just fills its buffer.
	var end io.Reader = strings.NewReader("\n")
	if len(rest) == 0 || bytes.HasSuffix(rest, []byte("\n")) {
		end = strings.NewReader("")
	}
	reader := k8syaml.NewYAMLReader(bufio.NewReader(io.MultiReader(bytes.NewReader(rest), end)))
	line := 1
	take := func(lines int) []byte {
		end := lineOffset(rest, lines)
		taken := rest[:end]
		rest, line = rest[end:], line+lines
		return taken
	}
	for {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			f.tail = rest
			return nil
		}
		if err != nil {
			return diag.InFile(f.origin.File, line+crowdedSeparator(rest)).Errorf("a --- line has more than a comment on it").
				Curef("start the document on the next line")
		}
		leadLines := min(len(f.documents), 1)
		if bytes.HasPrefix(text, separator) {
			text, leadLines = text[lineOffset(text, 1):], leadLines+1
		}
		d := &document{lead: take(leadLines), line: line, text: bytes.TrimPrefix(text, utf8BOM)}
		d.raw = take(bytes.Count(text, []byte("\n")))
		if bytes.Equal(d.raw, d.text) {
			d.text = d.raw // one copy is enough
		}
		f.documents = append(f.documents, d)
	}
}

// lineOffset returns where the text goes on after some lines.
func lineOffset(text []byte, lines int) int {
	offset := 0
	for range lines {
		end := bytes.IndexByte(text[offset:], '\n')
		if end < 0 {
			return len(text)
		}
		offset += end + 1
	}
	return offset
}

// lineOf turns a line of the document into a line of the file.
func (d *document) lineOf(line int) int { return d.line + max(line, 1) - 1 }

func (f *File) read(d *document) {
	if !f.json {
		var err error
		if d.root, err = parseYAML(d.text); err != nil {
			d.errs = diag.List{f.syntaxError(d, err)}
			return
		}
	}
	if d.root == nil {
		return
	}
	reader := object.Open(d.root)
	if kind := object.Field(d.root, "kind"); kind != nil && kind.Value == resourceListKind {
		f.readResourceList(d, reader)
		return
	}
	if isList(d.root) {
		// This refuses what is too deep, or contains itself, before it is unwrapped.
		if _, err := reader.Value(d.root); err != nil {
			d.errs = diag.List{f.readError(d, err)}
			return
		}
	}
	d.slots = map[*yaml.Node]*object.Object{}
	f.readObjects(d, reader, d.root)
	if o := d.slots[d.root]; o != nil && !f.json && d.root.Style&yaml.FlowStyle == 0 {
		o.Source.Text = d.text
	}
}

var errSecondDocument = errors.New("a second document starts where no --- line is seen, as with lines that end in a lone CR")

// parseYAML returns the content of one document, or nil if it has none.
func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var parsed, second yaml.Node
	if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, errSecondDocument
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	root := parsed.Content[0]
	if root.ShortTag() == yaml.NodeTagNull {
		return nil, nil
	}
	root.HeadComment = strings.TrimSpace(parsed.HeadComment + "\n" + root.HeadComment)
	root.FootComment = strings.TrimSpace(root.FootComment + "\n" + parsed.FootComment)
	return root, nil
}

// keepLooseComments hands documents that are only comments to the objects
// beside them, so that a stream keeps them.
func (f *File) keepLooseComments() {
	var loose []byte
	var last *object.Source
	for _, d := range f.documents {
		switch {
		case d.root == nil && bytes.HasPrefix(bytes.TrimSpace(d.text), []byte("#")):
			loose = append(loose, commentLines(d.text)...)
		case len(d.objects) > 0:
			last = d.objects[0].Source
			last.Before, loose = loose, nil
		}
	}
	if last != nil {
		last.After = loose
	}
}

func commentLines(text []byte) []byte {
	var comments []byte
	for line := range bytes.Lines(text) {
		if line = bytes.TrimLeft(line, " \t"); bytes.HasPrefix(line, []byte("#")) {
			comments = append(comments, line...)
		}
	}
	return comments
}
