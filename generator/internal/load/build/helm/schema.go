package helm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// drafts are the meta-schemas that helm has built in.
var drafts = []string{"schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"}

// confineSchema drops a values schema for which helm would open a file or a
// URL. A schema only refuses values, so the objects stay the same.
func (c *chart) confineSchema() {
	data, found := c.file(schemaFile)
	if !found {
		return
	}
	var schema any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&schema) != nil {
		// helm must refuse this too, and not read more into it.
		if len(data) > 0 {
			c.setFile(schemaFile, []byte("{"))
		}
		return
	}
	// Without an id, a reference that is only a fragment can mean no other document.
	if root, isMap := schema.(map[string]any); isMap {
		delete(root, "$id")
		delete(root, "id")
	}
	var uses schemaUses
	uses.scan(schema)
	data, err := json.Marshal(schema)
	if c.schemaDropped = err != nil || uses.outside || (uses.reference && uses.base); c.schemaDropped {
		c.removeFile(schemaFile)
	} else {
		c.setFile(schemaFile, data)
	}
}

// schemaUses says whether a schema has a reference, one to another document, and an id that changes what they mean.
type schemaUses struct{ reference, outside, base bool }

func (u *schemaUses) scan(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			u.scan(item)
		}
	case map[string]any:
		for key, item := range value {
			if text, isText := item.(string); isText {
				u.note(key, text)
			}
			u.scan(item)
		}
	}
}

func (u *schemaUses) note(key, text string) {
	local := text == "" || text[0] == '#'
	switch key {
	case "$ref", "$dynamicRef", "$recursiveRef":
		u.reference, u.outside = true, u.outside || !local
	case "$id", "id":
		u.base = u.base || !local
	case "$schema":
		draft, known := strings.CutPrefix(strings.Replace(text, "https://", "http://", 1), "http://json-schema.org/")
		u.outside = u.outside || !known || !slices.Contains(drafts, strings.TrimSuffix(draft, "#"))
	}
}
