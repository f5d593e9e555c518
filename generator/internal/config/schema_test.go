package config_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema")

const schemaFile = "../../../docs/pregen.schema.json"

type schema = map[string]any

func closed(properties schema) schema {
	return schema{"type": "object", "additionalProperties": false, "properties": properties}
}

func TestTheSchemaFollowsTheGoType(t *testing.T) {
	spec := schema{}
	for _, key := range config.Keys(&config.Config{}) {
		property := schema{"description": key.Help, "type": "string"}
		switch key.Value.(type) {
		case *bool:
			property["type"] = "boolean"
		case *[]string:
			property["type"], property["items"] = "array", schema{"type": "string"}
		}
		if key.Name == "allow" {
			property["items"] = schema{"enum": diag.Codes()}
		}
		if group, name, nested := strings.Cut(key.Name, "."); nested {
			spec[group] = closed(object.With(object.Map(spec, group, "properties"), property, name))
		} else {
			spec[key.Name] = property
		}
	}
	root := closed(schema{
		"apiVersion": schema{"const": config.APIVersion}, "kind": schema{"const": object.Config.Name}, "metadata": schema{"type": "object"}, "spec": closed(spec),
	})
	root["$schema"], root["title"], root["required"] = "http://json-schema.org/draft-07/schema#", object.Config.Name, []string{"apiVersion", "kind"}
	want, err := json.MarshalIndent(root, "", "  ")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(schemaFile, append(want, '\n'), 0o644))
	}
	got, err := os.ReadFile(schemaFile)
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got), "run: go test ./generator/internal/config -update")
}

func TestTheSchemaAgreesWithPregen(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaFile)
	require.NoError(t, err)
	for spec, valid := range map[string]bool{
		"": true, "strict: true, allow: [ttl], jobs: {kinds: [batch/Job], salt: s}": true,
		"strikt: true": false, "jobs: {slat: s}": false, "allow: [tll]": false, "policies: one": false,
	} {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(pregen(spec)), &value))
		_, errs := read(t, pregen(spec))
		assert.Equal(t, valid, compiled.Validate(value) == nil, spec)
		assert.Equal(t, valid, len(errs) == 0, spec)
	}
}
