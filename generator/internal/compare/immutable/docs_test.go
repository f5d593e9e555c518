package immutable

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestTheManualHasEveryRowAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/immutable.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "| Kind | Fields | Cure |\n|---|---|---|\n")
	section, _, _ = strings.Cut(section, "\n\n")

	var listed, want []string
	for line := range strings.Lines(strings.ReplaceAll(section, "`", "")) {
		cells := strings.Split(line, "|")
		require.Len(t, cells, 5, line)
		for _, kind := range object.Words(cells[1]) {
			for _, path := range object.Words(cells[2]) {
				listed = append(listed, kind+" "+path+": "+strings.ToLower(strings.TrimSpace(cells[3])))
			}
		}
	}
	for kind, fields := range Fields() {
		for _, f := range fields {
			want = append(want, kind.Name+" "+f.Path+": "+strings.ToLower(f.Cure))
		}
	}
	assert.ElementsMatch(t, want, listed)
}
