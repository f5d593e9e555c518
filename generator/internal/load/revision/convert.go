package revision

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
)

// maxConverted bounds the files whose line ends are converted, since that holds them in memory.
const maxConverted = 16 << 20

// conversion is what git does between a blob and its working file.
type conversion struct {
	// filtered is set for a filter, an encoding or $Id$, none of which is applied here.
	filtered bool
	// text is set if line ends are normalized, and crlf if a new checkout would have CRLF.
	text, crlf bool
	// auto is set if git tells text by its content.
	auto bool
}

// conversions returns the conversions of those entries that have one.
// The attributes are the working tree's, because its files are what the copy is compared with.
func (r repository) conversions(ctx context.Context, entries []entry, c config) (map[string]conversion, error) {
	var paths strings.Builder
	found := map[string]conversion{}
	for _, e := range entries {
		paths.WriteString(e.path + "\x00")
	}
	text, err := r.output(ctx, paths.String(), "check-attr", "-z", "--stdin", "--all")
	type key struct{ path, attribute string }
	values := map[key]string{}
	for fields := records(text); len(fields) >= 3; fields = fields[3:] {
		values[key{fields[0], fields[1]}] = fields[2]
	}
	for _, e := range entries {
		value := func(attribute string) string { return values[key{e.path, attribute}] }
		has := func(attribute string) bool { return value(attribute) != "" && value(attribute) != "unset" }
		v := conversion{
			filtered: has("filter") || has("ident") || has("working-tree-encoding"),
			text:     value("text") != "unset" && (has("text") || has("eol") || c.autoCRLF),
			crlf:     value("eol") == "crlf" || (value("eol") != "lf" && c.crlf),
			auto:     value("text") == "auto" || (!has("text") && !has("eol")),
		}
		if v.filtered || v.text {
			found[e.path] = v
		}
	}
	return found, err
}

// converter gives blobs the form that they have in the working tree.
type converter struct {
	workTree    *os.Root
	index       index
	conversions map[string]conversion
}

// write copies a blob to a file of the copy, in its working form.
func (c converter) write(out *os.File, e entry, b blob) error {
	how := c.conversions[e.path]
	if how.filtered {
		if file, size := c.open(e); file != nil {
			defer file.Close()
			if info, err := file.Stat(); err == nil && c.index.unchanged(e, info) {
				return blob{file, size}.writeTo(out)
			}
		}
	}
	if !how.text || b.size > maxConverted {
		return b.writeTo(out)
	}
	data := make([]byte, b.size)
	if _, err := io.ReadFull(b.content, data); err != nil {
		return err
	}
	_, err := out.Write(c.withLineEnds(e, data, how))
	return err
}

// withLineEnds gives a text the line ends of its working file, or those of a new checkout if there is none.
func (c converter) withLineEnds(e entry, data []byte, how conversion) []byte {
	lf, crlf := []byte("\n"), []byte("\r\n")
	// To git, a blob with a CR is not normalized text.
	if how.auto && bytes.ContainsAny(data, "\x00\r") {
		return data
	}
	wantsCRLF := how.crlf
	if file, size := c.open(e); file != nil {
		defer file.Close()
		working := make([]byte, min(size, 2*maxConverted))
		if _, err := io.ReadFull(file, working); err == nil {
			if wantsCRLF = bytes.Contains(working, crlf); wantsCRLF && bytes.Equal(bytes.ReplaceAll(working, crlf, lf), data) {
				return working
			}
		}
	}
	if wantsCRLF {
		return bytes.ReplaceAll(bytes.ReplaceAll(data, crlf, lf), lf, crlf)
	}
	return data
}

// open returns an entry's working file and its size, or nil unless it is an ordinary file.
func (c converter) open(e entry) (*os.File, int64) {
	info, err := c.workTree.Lstat(e.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, err := c.workTree.Open(e.path)
	if err != nil {
		return nil, 0
	}
	return file, info.Size()
}
