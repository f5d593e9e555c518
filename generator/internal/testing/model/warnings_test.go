package model

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// warning is one warning's text, with its place and its code.
type warning string

type warnings []warning

var warningOnStderr = regexp.MustCompile(`(?m)^warning: .*(?:\n  .*)*`)

// warningsOf reads a ResourceList's results, or else stderr.
func warningsOf(t *rapid.T, result outcome) (all warnings) {
	_, results, isList := strings.Cut(result.stdout, "\nresults:\n")
	if !isList {
		for _, found := range warningOnStderr.FindAllString(result.stderr, -1) {
			found, _, _ = strings.Cut(found, "\n  fix: ")
			all = append(all, warning(strings.ReplaceAll(found, "\n  ", " ")))
		}
		return all
	}
	for _, r := range parse[[]fields](t, results) {
		if r["severity"] == "warning" {
			about := id{text(r, "resourceRef", "kind"), text(r, "resourceRef", "namespace"), text(r, "resourceRef", "name")}
			all = append(all, warning(text(r, "file", "path")+": "+about.inMessage()+": "+text(r, "message")))
		}
	}
	return all
}

// inMessage is how a message starts to name an object: a Job's name may go on with a hash.
func (i id) inMessage() string {
	name, _, _ := strings.Cut(i.name, anyVersion)
	return strings.Replace(id{i.kind, i.namespace, strings.TrimSuffix(stemOf(name), "-")}.String(), "//", "/", 1)
}

// ground is a reason to warn: a code, and what the warning must mention.
type ground struct {
	code     string
	subjects []string
}

func about(code string, i id, more ...string) ground {
	return ground{code, append(more, i.inMessage())}
}

func (w warning) gives(g ground) bool {
	return strings.Contains(string(w), "["+g.code+"]") &&
		!slices.ContainsFunc(g.subjects, func(subject string) bool { return !strings.Contains(string(w), subject) })
}

// give takes a count of like warnings for each of them, as stderr shows only the first of many.
func (all warnings) give(g ground) bool {
	return slices.ContainsFunc(all, func(w warning) bool { return w.gives(g) || w.gives(ground{g.code, []string{"and likewise for"}}) })
}

func (all warnings) require(t *rapid.T, g ground) {
	if !all.give(g) {
		t.Fatalf("no warning [%s] of %q among %q", g.code, g.subjects, all)
	}
}

// checkWarnings wants each warning that is due, and none without a ground: an ordinary package has none.
func (w *world) checkWarnings(t *rapid.T, want *expectation, got map[id]*document, given warnings) {
	var due, optional []ground
	for _, i := range sortedIDs(got) {
		must, may := want.referenceGrounds(i, got)
		due, optional = slices.Concat(due, must, want.jobGrounds(i)), append(optional, may...)
		switch {
		case i.kind == "ConfigMap" && escapesHash(got[i].value):
			optional = append(optional, about("unhashed", i))
		case i.kind == "ClusterPolicy" && isApplied(got[i].value):
			optional = append(optional, about("second-owner", i))
		}
	}
	for _, r := range w.rules {
		if !want.matched[r.name] && !r.apart {
			optional = append(optional, about("no-trigger", r.policy()))
		}
	}
	for _, g := range due {
		given.require(t, g)
	}
	for _, warning := range given {
		if !slices.ContainsFunc(due, warning.gives) && !slices.ContainsFunc(optional, warning.gives) {
			t.Fatalf("a warning without a ground: %s", warning)
		}
	}
	if len(given) == 0 {
		w.tally.quiet++
	}
}

// referenceGrounds has a ground for each reference that does not hold its Job's present name.
func (e *expectation) referenceGrounds(i id, got map[id]*document) (due, optional []ground) {
	for _, m := range mentions(got[i].value) {
		unclear, job := about("unclear-reference", i, strconv.Quote(m.word)), got[m.job]
		if job == nil {
			// The warning may go by the name of a Job that this render has removed.
			unclear = about(unclear.code, i, strings.TrimSuffix(stemOf(m.job.name), "-"))
		}
		switch {
		case m.isDecoy() && m.before == "jobs/":
		case m.isDecoy():
			optional = append(optional, unclear)
		case job == nil && m.saysJob() && strings.HasSuffix(m.word, "-"):
			due = append(due, unclear)
		case job == nil:
			// Nothing tells a bare word or a hashed name from that of a Job that pregen does not name.
			optional = append(optional, unclear)
		case m.word != nameOf(job.value):
			due = append(due, unclear)
		case i.kind == "Deployment" && m.key != dependsAnnotation && hasTTL(job.value):
			due = append(due, about("deleted-job", i, m.job.inMessage()))
		}
	}
	return due, optional
}

func hasTTL(job fields) bool { return get(job, "spec", "ttlSecondsAfterFinished") != nil }

// jobGrounds has a ground for each way in which a Job may run again, or fail to, against its author's wish.
func (e *expectation) jobGrounds(job id) (due []ground) {
	if job.kind != "Job" {
		return nil
	}
	if hasTTL(e.objects[job]) {
		due = append(due, about("ttl", job))
	}
	hashed, unhashed := e.configMapsOf(job)
	inputs, _ := e.rerunOn(job)
	// An input is hashed without its namespace, so a namesake can hide a change.
	hasNamesake := slices.ContainsFunc(inputs, func(input id) bool {
		return input.kind == "ConfigMap" && input.namespace != job.namespace && uses(e.objects[job]["spec"], input.name)
	})
	if hasNamesake || unhashed != nil || escapesHash(e.objects[job]["spec"]) {
		due = append(due, about("unhashed", job))
	}
	for _, used := range hashed {
		if escapesHash(e.objects[used]) {
			due = append(due, about("unhashed", used))
		}
	}
	return due
}
