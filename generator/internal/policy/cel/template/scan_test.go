package template

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// scanned shows each placeholder's expression in angle brackets.
var scanned = map[string]string{
	``:                       ``,
	`plain ) ( )) text`:      `plain ) ( )) text`,
	`((a))`:                  `<a>`,
	`x(( a ))y(( b ))`:       `x<a>y<b>`,
	`(( f(g(a)))) )`:         `<f(g(a))> )`,
	`(((a + b) * c))`:        `<(a + b) * c>`,
	`(( "))" + '((' ))`:      `<"))" + '(('>`,
	`(( "\"))" ))`:           `<"\"))">`,
	`(( r"\" ))`:             `<r"\">`,
	`(( """a"))""" ))`:       `<"""a"))""">`,
	`(( "" ))`:               `<"">`,
	`$\((1 + 2)) is (( a ))`: `$((1 + 2)) is <a>`,
	`\( \\ é`:                `\( \\ é`,
}

func TestScan(t *testing.T) {
	for text, wanted := range scanned {
		pieces, err := scan(text)
		require.Nil(t, err, text)
		var got strings.Builder
		for _, piece := range pieces {
			if piece.placeholder {
				piece.text = "<" + piece.text + ">"
			}
			got.WriteString(piece.text)
		}
		assert.Equal(t, wanted, got.String())
	}
}

func TestScanErrors(t *testing.T) {
	for text, wanted := range map[string]error{
		`(())`: errEmpty, "(( \n ))": errEmpty,
		`((`: errUnclosed, `(( a )`: errUnclosed, `(( f(a))`: errUnclosed, `(( "a ))`: errUnclosed, `(( "\`: errUnclosed,
	} {
		_, err := scan(text)
		assert.ErrorIs(t, err, wanted, text)
	}
}

func FuzzScan(f *testing.F) {
	for text := range scanned {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Any text can be escaped, and then means itself.
		pieces, err := scan(strings.ReplaceAll(text, opening, escapedOpening))
		require.Nil(t, err)
		if text != "" {
			require.Equal(t, []piece{{text: text}}, pieces)
		}
		// An expression that was found is found again on its own.
		pieces, _ = scan(text)
		for _, found := range pieces {
			require.NotEmpty(t, found.text)
			if found.placeholder {
				again, err := scan("(( " + found.text + " ))")
				require.Nil(t, err)
				require.Equal(t, []piece{found}, again)
			}
		}
	})
}

func FuzzCompile(f *testing.F) {
	for _, text := range []string{"a: (( 1 + 1 ))\n---\n(( {} ))", "a: &x\n  b: x(( 'y' ))\nc:\n  <<: *x", "? \\((\n: |\n  (( [1].map(x, x) ))"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scope := new(celexpr.Compiler).NewScope(celexpr.ClusterWide)
		compiled := Compile(text, true, scope, celexpr.Place{Owner: &object.Object{}})
		require.True(t, len(compiled.documents) > 0 || scope.Diagnostics.Fails(), "a template never silently makes nothing")
	})
}
