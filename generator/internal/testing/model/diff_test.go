package model

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// diffEvery spaces the diffs, as each costs two renders.
const diffEvery = 4

// snapshot is a package at an apply.
type snapshot struct {
	// input is what was rendered, and applied what came of it, under real names.
	input   []fields
	paths   []string
	applied map[id]fields
}

func snapshotOf(input []*document, got map[id]*document) *snapshot {
	s := &snapshot{applied: map[id]fields{}}
	for _, d := range input {
		s.input, s.paths = append(s.input, d.value), append(s.paths, d.path)
	}
	for i, d := range got {
		if i.name = nameOf(d.value); isApplied(d.value) {
			s.applied[i] = d.value
		}
	}
	return s
}

// write puts the input in a folder. What lay beside the package is local-config, so it
// can lie within, once the marks no longer say that the policies are elsewhere.
func (s *snapshot) write(t *rapid.T, dir string) {
	contents := map[string]string{}
	for i, o := range s.input {
		if mark, apart := strings.CutPrefix(annotation(o, "pregen.dev/rule"), "policies:"); apart {
			o = annotated(o, "pregen.dev/rule", mark)
		}
		contents[strings.TrimPrefix(s.paths[i], "../")] += "---\n" + canonical(o) + "\n"
	}
	require.NoError(t, os.RemoveAll(dir))
	for path, content := range contents {
		file := filepath.Join(dir, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	}
}

// entry is what diff says of an object.
type entry struct {
	change, from string
	immutable    bool
}

// checkDiff wants diff, given what the author had at the last apply and at this one, to tell what this one did.
func (w *world) checkDiff(t *rapid.T, now *snapshot, did effects) {
	was := w.last
	if w.last = now; was == nil {
		return
	}
	want := entriesOf(was.applied, now.applied, did)
	// A Job seldom changes under its name, so that is never passed over.
	rare := false
	for name, e := range want {
		rare = rare || (e.change == "changed" && strings.HasPrefix(name, "Job/"))
	}
	if w.applies++; w.applies%diffEvery != 0 && !rare {
		return
	}

	base, head := filepath.Join(w.scratch, "base"), filepath.Join(w.scratch, "head")
	was.write(t, base)
	now.write(t, head)
	result := run("", "diff", "--base", base, "--format", "json", head)
	require.Zero(t, result.exit, result.stderr)
	var report struct {
		Clusters []struct {
			Changes []struct {
				Object, Change, FromObject string
				Immutable                  list
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(result.stdout), &report))
	require.Len(t, report.Clusters, 1)
	got := map[string]entry{}
	for _, c := range report.Clusters[0].Changes {
		require.NotContains(t, got, c.Object, "diff lists an object twice")
		got[c.Object] = entry{c.Change, c.FromObject, len(c.Immutable) > 0}
		if w.tally.predicted[c.Change]++; len(c.Immutable) > 0 {
			w.tally.predicted["immutable"]++
		}
	}
	require.Equal(t, want, got, "diff does not tell what the apply did:\n%s", result.stdout)
	w.tally.diffs++
}

// entriesOf returns an entry for each object that an apply has touched. Of Jobs, the server tells which came and went.
func entriesOf(was, now map[id]fields, did effects) map[string]entry {
	entries, pruned := map[string]entry{}, map[id]id{}
	for _, i := range did.pruned {
		entries[i.spelt()], pruned[id{i.kind, i.namespace, prefixOf(was[i])}] = entry{change: "removed"}, i
	}
	for _, i := range did.started {
		entries[i.spelt()] = entry{change: "added"}
		if old, found := pruned[id{i.kind, i.namespace, prefixOf(now[i])}]; found {
			entries[i.spelt()] = entry{change: "rerun", from: old.spelt()}
			delete(entries, old.spelt())
		}
	}
	all := maps.Clone(was)
	maps.Copy(all, now)
	for i := range all {
		switch before, after := was[i], now[i]; {
		case before != nil && after != nil:
			if canonical(kept(before)) != canonical(kept(after)) {
				entries[i.spelt()] = entry{change: "changed", immutable: i.kind == "Job" && refusesUpdate(kept(before), kept(after))}
			}
		case i.kind == "Job":
		case before == nil:
			entries[i.spelt()] = entry{change: "added"}
		default:
			entries[i.spelt()] = entry{change: "removed"}
		}
	}
	return entries
}

// spelt names an object as diff does, which takes one that states no namespace to land in default.
func (i id) spelt() string {
	if i.namespace == "" && (i.kind == "Job" || i.kind == "ConfigMap") {
		i.namespace = "default"
	}
	return strings.Replace(i.String(), "//", "/", 1)
}

// kept returns an object as the server has it, less pregen's marks. The model writes nulls only in maps of strings.
func kept(o fields) fields {
	o = with(o, nil, "metadata", "labels", generatedLabel)
	for _, mark := range []string{"pregen.dev/rule", "pregen.dev/trigger", prefixAnnotation} {
		o = annotated(o, mark, nil)
	}
	return mapScalars("", o, func(_ string, scalar any) any {
		if scalar == nil {
			return ""
		}
		return scalar
	}, keepNulls).(fields)
}

// refusesUpdate reports whether the server will not make one value of a Job into another.
func refusesUpdate(before, after fields) bool {
	was, now := immutablePart(before), immutablePart(after)
	if get(before, "spec", "completions") != nil && get(before, "spec", "parallelism") == nil && get(after, "spec", "completions") == nil {
		// The server has filled in parallelism by now, and so completions gets no default.
		return true
	}
	if get(before, "spec", "suspend") == true {
		// Until a Job starts, it may be sent to other nodes.
		was, now = with(was, nil, "template", "spec", "nodeSelector"), with(now, nil, "template", "spec", "nodeSelector")
	}
	return canonical(was) != canonical(now)
}
