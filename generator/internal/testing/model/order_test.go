package model

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestOrderAndCores renders packages with earlier output, some of which must fail.
func TestOrderAndCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	exits := map[int]int{}
	check(t, 0, 30, func(t *rapid.T) {
		w := drawWorld(t, &resourceList{}, &tally{})
		w.render(t)
		for range 3 {
			w.addDeployment(t)
			w.addJob(t)
			w.addNamespace(t)
			w.addRule(t)
		}
		w.setRule(t, w.chooseRule(t).name, nil)
		if chance(t, "refused") {
			w.choose(t, authored("Job")).set("Deployment/absent", "metadata", "annotations", rerunAnnotation)
		}
		w.host.save(t, w.documents)

		var items, stream []string
		var ids []id
		for _, d := range w.documents {
			items, stream = append(items, d.text), append(stream, "---\n"+d.style.write(d.value))
			ids = append(ids, idOf(d.value))
		}
		exits[checkOrder(t, listHead, items, "\n- ", ids)]++
		checkOrder(t, "", stream, "\n---\n", ids)
	})
	assert.Positive(t, exits[0], "no render passed")
	assert.Positive(t, exits[1], "no render failed")
}

// lineNumber is the one part of a message that must follow the order of a stream.
var lineNumber = regexp.MustCompile(`(?m)(stdin>?|standard input):[0-9]+`)

// checkOrder renders documents on one core and on eight, then in another order. It returns the exit code.
func checkOrder(t *rapid.T, head string, documents []string, joint string, ids []id) int {
	runtime.GOMAXPROCS(1)
	first := run(head + strings.Join(documents, ""))
	runtime.GOMAXPROCS(8)
	require.Equal(t, first, run(head+strings.Join(documents, "")), "the number of cores shows")

	second := run(head + strings.Join(shuffled(t, documents), ""))
	require.Equal(t, first.exit, second.exit, "the order shows in the exit code")
	if head == "" {
		require.ElementsMatch(t, messages(first), messages(second), "the order shows in the messages")
	} else {
		require.Equal(t, first.stderr, second.stderr, "the order shows in the messages")
	}
	a, b := dissect(t, first.stdout, head, joint, ids), dissect(t, second.stdout, head, joint, ids)
	require.Equal(t, a.results, b.results, "the order shows in the results")
	require.Equal(t, a.fresh, b.fresh, "the order shows in that of new objects")
	require.Equal(t, sortedIDs(a.objects), sortedIDs(b.objects), "the order shows in which objects exist")
	for _, i := range sortedIDs(a.objects) {
		require.Equal(t, a.objects[i], b.objects[i], "the order shows in %s", i)
	}
	return first.exit
}

// messages returns the words of each message, sorted: a longer line number moves them between its lines.
func messages(result outcome) (words [][]string) {
	text := strings.NewReplacer("\n  fix: ", "\n", "\n  ", " ", ":", "", ",", "").Replace(lineNumber.ReplaceAllString(result.stderr, "$1"))
	for line := range strings.Lines(text) {
		words = append(words, slices.Sorted(strings.FieldsSeq(line)))
	}
	return words
}

// output is a render's output, taken apart.
type output struct {
	objects map[id]string
	fresh   []id
	results string
}

func dissect(t *rapid.T, stdout, head, joint string, earlier []id) output {
	out := output{objects: map[id]string{}}
	stdout, out.results, _ = strings.Cut(strings.TrimPrefix(stdout, head), "results:\n")
	if stdout == "" {
		return out
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(strings.TrimSuffix(stdout, "\n"), joint[1:]), joint) {
		if head != "" {
			part = steady("  " + part + "\n")
		}
		i := idOf(parse[fields](t, part))
		if out.objects[i] = part; !slices.Contains(earlier, i) {
			out.fresh = append(out.fresh, i)
		}
	}
	return out
}
