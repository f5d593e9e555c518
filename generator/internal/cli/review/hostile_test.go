package review_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/pregen-dev/pregen/generator/internal/cli/review"
	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/compare/immutable"
	"github.com/pregen-dev/pregen/generator/internal/testing/seeded"
)

// taint is in users' text, and never in ours.
const taint = "§"

var attacks = []string{
	"`", "``", "```", "\n```\n", "\n~~~\n", strings.Repeat("`", 300), "</details>", "<details>", "</summary>", "<img src=x>", "-->", "<!--",
	"@team", "#123", "[a](https://example.com)", "https://example.com", "|", "\n", "\r", "\n\n", "\n/merge\n", "\n>>>\n", "**", "\\", " ", "\t",
	"\x1b[2J", "\u009b", "\u202e", "\u2028", "\x00", "\xff", "&lt;", "$", "/", taint, strings.Repeat(taint, 700),
}

func hostileReport(t *rapid.T) compare.Report {
	// A small pool makes things equal often enough to fold.
	pool := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(attacks), 0, 4).Draw(t, "pieces"), rapid.SampledFrom([]string{taint, ""}).Draw(t, "joint"))
	}), 1, 8).Draw(t, "pool")
	word := func() string { return rapid.SampledFrom(pool).Draw(t, "word") }
	number := func() int { return rapid.SampledFrom([]int{0, 1, 1, 2, 3, 12}).Draw(t, "number") }
	value := func() any {
		lines := strings.Repeat(word()+"\n", 3*number())
		return rapid.SampledFrom([]any{nil, int64(1), word(), lines, []any{word()}, map[string]any{word(): lines}}).Draw(t, "value")
	}
	types := []compare.Type{compare.Added, compare.Changed, compare.Removed, compare.Moved, compare.Rerun}
	var r compare.Report
	for range rapid.IntRange(1, 3).Draw(t, "clusters") {
		c := compare.Cluster{Name: word(), Unstable: times(number(), func(int) string { return word() })}
		for range number() {
			side := rapid.SampledFrom([]compare.Side{compare.Base, compare.Head, compare.Both}).Draw(t, "side")
			reason := compare.Reason{App: word(), Side: side, Cause: word(), Cure: word()}
			c.Unbuilt, c.Reasons = append(c.Unbuilt, reason.App), append(c.Reasons, reason)
		}
		for range number() {
			change := compare.Change{
				App: word(), Type: rapid.SampledFrom(types).Draw(t, "type"), Rule: word(), FromApp: word(), FromObject: word(),
				Causes:    times(number(), func(int) string { return word() }),
				Immutable: times(number()/3, func(int) immutable.Field { return immutable.Field{Path: word(), Cure: word()} }),
				Fields:    times(number(), func(int) compare.Field { return field(word(), value(), value()) }),
			}
			name, distinct := word(), rapid.Bool().Draw(t, "distinct")
			for i := range rapid.SampledFrom([]int{1, 1, 2, 20}).Draw(t, "copies") {
				if change.Object = name + "/" + strconv.Itoa(i) + word(); distinct {
					change.Rule = change.Object
				}
				c.Changes = append(c.Changes, change)
			}
		}
		r.Clusters = append(r.Clusters, c)
	}
	return r
}

func TestUsersTextStaysInert(t *testing.T) {
	seeded.Check(t, 50, func(t *rapid.T) {
		r := hostileReport(t)
		markdown := review.Markdown(r)
		requireSound(t, markdown)
		require.Equal(t, markdown, review.Markdown(r))
		requirePrintable(t, review.Text(r, false))
	})
}

func TestHugeReportsFit(t *testing.T) {
	many := 100_000
	if testing.Short() {
		many = 5_000
	}
	hostile := strings.Join(attacks, taint)
	distinct := func(i int) compare.Change {
		return edit("app", fmt.Sprint("ConfigMap/n/c", i), field("data.a", int64(i), attacks[i%len(attacks)]))
	}
	refused := func(i int) compare.Change {
		c := distinct(i)
		c.Immutable = []immutable.Field{{Path: "data", Cure: "rename it"}}
		return c
	}
	megabyte := strings.Repeat(hostile, 1<<20/len(hostile))
	for name, r := range map[string]compare.Report{
		"distinct changes":  ofPackage(times(many, distinct)...),
		"immutable changes": ofPackage(times(5_000, refused)...),
		"fields":            ofPackage(edit("", "ConfigMap/a", times(10_000, func(i int) compare.Field { return field(strconv.Itoa(i), nil, "a") })...)),
		"large values": ofPackage(times(4, func(i int) compare.Change {
			return edit(megabyte, megabyte, field(megabyte, megabyte, strings.ReplaceAll(megabyte, "@team", strconv.Itoa(i))))
		})...),
		"clusters": {Clusters: times(5_000, func(i int) compare.Cluster {
			return compare.Cluster{Name: fmt.Sprint("c", i), Changes: []compare.Change{distinct(0), distinct(i + 1)}}
		})},
		"unbuilt apps": {Clusters: []compare.Cluster{{Unbuilt: times(10_000, func(i int) string { return fmt.Sprint(i, hostile) })}}},
	} {
		t.Run(name, func(t *testing.T) {
			last := &r.Clusters[len(r.Clusters)-1]
			last.Changes = append(last.Changes, compare.Change{Object: "Namespace/zoo", Type: compare.Removed})
			markdown := review.Markdown(r)
			requireSound(t, markdown)
			assert.Contains(t, markdown, "Namespace/zoo")
			assert.Contains(t, markdown, "`--format json`")
		})
	}
}

func TestRoomGoesToWhatIsDangerous(t *testing.T) {
	removals := times(900, func(i int) compare.Change {
		return compare.Change{Object: fmt.Sprintf("Service/n/s%03d", i), Type: compare.Removed}
	})
	edits := times(5_000, func(i int) compare.Change { return edit("", fmt.Sprint("Pod/n/p", i), field("a", nil, int64(i))) })
	markdown := review.Markdown(ofPackage(append(edits, removals...)...))
	assert.Equal(t, 900, strings.Count(markdown, "Service/n/"))
	assert.Contains(t, markdown, fmt.Sprintf("Left out for lack of room: %d objects.", 5_000-strings.Count(markdown, "Pod/n/")))
	assert.Greater(t, len(markdown), 60_000)
}

func requirePrintable(t require.TestingT, output string) {
	require.True(t, utf8.ValidString(output))
	require.Equal(t, -1, strings.IndexFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }))
}

var (
	ourHTML  = regexp.MustCompile(`^(<!-- pregen diff -->|<details><summary>[\w :]+</summary>|</details>)$`)
	ourProse = regexp.MustCompile(`^[A-Za-z0-9 .,:;()…→⛔🔁🗑\x{fe0f}]*$`)
	// activeLine matches what GitLab acts on at the start of a line.
	activeLine = regexp.MustCompile(`(?m)^\s*(/|>>>)`)
)

// requireSound checks a comment's size, and what a GFM parser makes of it.
func requireSound(t require.TestingT, markdown string) {
	require.Less(t, len(markdown), 65_000)
	require.True(t, strings.HasPrefix(markdown, "<!-- pregen diff -->\n"))
	requirePrintable(t, markdown)
	require.NotContains(t, markdown, "````")
	require.Empty(t, activeLine.FindString(outsideFences(markdown)))

	source := []byte(markdown)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	// open holds the parent of each <details>, in which it must close.
	var open []ast.Node
	require.NoError(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeSpan, *ast.FencedCodeBlock:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			require.Regexp(t, ourProse, string(n.Value(source)))
		case *ast.HTMLBlock:
			html := strings.TrimSpace(string(n.Lines().Value(source)))
			require.Regexp(t, ourHTML, html)
			if strings.HasPrefix(html, "<details>") {
				open = append(open, n.Parent())
			} else if html == "</details>" {
				require.NotEmpty(t, open)
				require.Same(t, open[len(open)-1], n.Parent())
				open = open[:len(open)-1]
			}
		case *ast.Document, *ast.Heading, *ast.Paragraph, *ast.TextBlock, *ast.List, *ast.ListItem, *ast.Emphasis, *ast.ThematicBreak:
		default:
			return ast.WalkStop, fmt.Errorf("a node of kind %s", n.Kind())
		}
		return ast.WalkContinue, nil
	}))
	require.Empty(t, open)
}

// outsideFences is how a crude reader sees a comment.
func outsideFences(markdown string) string {
	var out strings.Builder
	fenced := false
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		} else if !fenced {
			out.WriteString(line)
		}
	}
	return out.String()
}
