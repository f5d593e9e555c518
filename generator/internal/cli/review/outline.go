package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/compare/immutable"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// section is all that there is on one topic.
type section struct {
	topic topic
	// count is of objects or apps. A changed object can be in several entries.
	count   int
	entries []*entry
}

func (s section) title() string {
	return headings[s.topic].title + ": " + diag.Count(s.count, headings[s.topic].noun)
}

// entry is one change, and every place where it happens.
type entry struct {
	topic     topic
	rule      string
	causes    []string
	cure      string
	immutable []immutable.Field
	fields    []compare.Field
	places    []place
	// spelt holds the differences so far, as Markdown tries an entry at several lengths.
	spelt []difference
}

// place is an object or an app, in the clusters where the same happens to it.
type place struct {
	subject
	clusters []string
}

// subject is an object, or an app that is not built.
type subject struct {
	app, object, fromApp, fromObject string
	// cause is set where the apps of one entry each have their own.
	cause string
}

func (s subject) kind() string {
	kind, _, _ := strings.Cut(s.object, "/")
	return kind
}

func (e *entry) count() (n int) {
	for _, p := range e.places {
		n += len(p.clusters)
	}
	return n
}

// outline returns the sections that have something to say.
func outline(r compare.Report) []section {
	f := newFolder(r)
	for _, cluster := range r.Clusters {
		for _, change := range cluster.Changes {
			f.addChange(cluster.Name, change)
		}
		for _, reason := range reasons(cluster) {
			f.addReason(cluster.Name, reason)
		}
		for _, object := range cluster.Unstable {
			f.addUnstable(cluster.Name, object)
		}
	}
	var sections []section
	for t, s := range f.sections {
		if s.topic = topic(t); s.count == 0 {
			continue
		}
		for _, e := range s.entries {
			e.shareCause()
		}
		slices.SortStableFunc(s.entries, func(a, b *entry) int {
			return cmp.Or(cmp.Compare(b.loss(), a.loss()), cmp.Compare(len(b.places), len(a.places)))
		})
		sections = append(sections, s)
	}
	return sections
}

// reasons returns one for each app that is not built, even if the report gives none.
func reasons(cluster compare.Cluster) []compare.Reason {
	all := slices.Clone(cluster.Reasons)
	for _, app := range cluster.Unbuilt[min(len(all), len(cluster.Unbuilt)):] {
		all = append(all, compare.Reason{App: app, Side: compare.Both})
	}
	return all
}

// shareCause says a cause once if all the apps have it.
func (e *entry) shareCause() {
	cause := e.places[0].cause
	if cause == "" || slices.ContainsFunc(e.places, func(p place) bool { return p.cause != cause }) {
		return
	}
	e.causes = []string{cause}
	for i := range e.places {
		e.places[i].cause = ""
	}
}

// holders are the kinds whose removal takes data or other objects along, the worst last.
var holders = []string{"StatefulSet", "PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition", "Namespace"}

// loss ranks a removal, so that a Namespace is never behind 900 ConfigMaps.
func (e *entry) loss() int {
	if e.topic != removed {
		return 0
	}
	return slices.Index(holders, e.places[0].kind())
}
