package generator

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
)

func TestEveryKeyCarriesOver(t *testing.T) {
	for i := range config.Keys(&config.Config{}) {
		var want config.Config
		switch value := config.Keys(&want)[i].Value.(type) {
		case *string:
			*value = "set"
		case *bool:
			*value = true
		case *[]string:
			*value = []string{"set"}
		}
		text, err := json.Marshal(want)
		require.NoError(t, err)
		var public Config
		require.NoError(t, json.Unmarshal(text, &public))
		assert.Equal(t, want, public.internal())
	}
}

func TestThePackageDocListsEveryField(t *testing.T) {
	doc, err := os.ReadFile("doc.go")
	require.NoError(t, err)
	for prefix, fields := range map[string]reflect.Type{"": reflect.TypeFor[Config](), "Jobs.": reflect.TypeFor[JobsConfig]()} {
		for field := range fields.Fields() {
			assert.Contains(t, string(doc), "//\t"+prefix+field.Name)
		}
	}
}
