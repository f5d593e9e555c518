package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// WriteStream writes objects as plain YAML documents.
func WriteStream(w io.Writer, objects []*object.Object) error {
	return writeParts(w, nil, len(objects), func(i int) ([]byte, error) { return documentText(objects[i]) }, []byte("---\n"), nil)
}

func documentText(o *object.Object) (text []byte, err error) {
	source := o.Source
	switch {
	case source == nil:
		return encode(o.Node(), yaml.CompactSequenceStyle)
	case source.Text == nil:
		// A stream that starts with a brace would be taken for JSON.
		block := *o.Node()
		block.Style = 0
		text, err = encode(&block, yaml.CompactSequenceStyle)
	case o.Rebuilt():
		text, err = yamlFormat(source.Text).Encode(o.Node())
	case o.Changed():
		text, err = yamlFormat(source.Text).Patch(source.Text, source.Node(), o.Node())
	default:
		text = source.Text
	}
	if source.Before == nil && source.After == nil {
		return text, err
	}
	return slices.Concat(source.Before, text, source.After), err
}

func encode(node *yaml.Node, style yaml.SequenceIndentStyle) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoderWithOptions(&text, &yaml.EncoderOptions{SeqIndent: style})
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return text.Bytes(), err
}

// writeParts encodes on all cores, and writes nothing unless all went well.
func writeParts(w io.Writer, head []byte, count int, part func(i int) ([]byte, error), joint, tail []byte) error {
	parts, errs := make([][]byte, count), make([]error, count)
	parallel.Each(count, func(i int) { parts[i], errs[i] = part(i) })
	if err := errors.Join(errs...); err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(head)
	for i, text := range parts {
		if i > 0 {
			_, _ = out.Write(joint)
		}
		_, _ = out.Write(text)
	}
	_, _ = out.Write(tail)
	return out.Flush()
}
