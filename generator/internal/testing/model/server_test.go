package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// immutablePart returns what the API server will not let change in a Job, after its defaults.
func immutablePart(job fields) fields {
	part := fields{}
	for _, field := range []string{"template", "selector", "completions", "completionMode", "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "managedBy"} {
		if value := get(job, "spec", field); value != nil {
			part[field] = value
		}
	}
	if part["completions"] == nil && get(job, "spec", "parallelism") == nil {
		part["completions"] = 1
	}
	return part
}

// server is a cluster that a package is applied to.
type server struct {
	// jobs has each under its real name.
	jobs map[id]liveJob
	// tag is what the applier fills in for the variable.
	tag int
}

type liveJob struct {
	// seen is what the Job cannot change or has read, as the server has it.
	seen string
	// warned is set if its render said that the hash may miss a change.
	warned bool
}

// effects are the Jobs that an apply has started and pruned, under their real names.
type effects struct{ started, pruned []id }

// apply creates the new Jobs and prunes the old. A Job that stays must be as it was,
// unless there is a warning now or was one then: the edit may be the one that ends the warning.
func (s *server) apply(t *rapid.T, want *expectation, got map[id]*document, given warnings) (did effects) {
	applied := map[id]liveJob{}
	for _, i := range sortedIDs(got) {
		if i.kind != "Job" {
			continue
		}
		seen, warned := list{immutablePart(got[i].value)}, given.give(about("unhashed", i))
		for _, used := range slices.Concat(want.configMapsOf(i)) {
			seen, warned = append(seen, got[used].value["data"]), warned || given.give(about("unhashed", used))
		}
		job := liveJob{canonical(s.receive(seen)), warned}
		i.name = nameOf(got[i].value)
		if _, twice := applied[i]; twice {
			t.Fatalf("duplicate object: %s is applied twice", i)
		}
		if live, exists := s.jobs[i]; !exists {
			did.started = append(did.started, i)
		} else if !live.warned && !job.warned {
			require.Equal(t, live.seen, job.seen, "%s changed in silence under its name", i)
		}
		applied[i] = job
	}
	for _, i := range sortedIDs(s.jobs) {
		if _, stays := applied[i]; !stays {
			did.pruned = append(did.pruned, i)
		}
	}
	s.jobs = applied
	return did
}

// receive returns a value with its variables filled in, and "" for each null.
func (s *server) receive(value any) any {
	return mapScalars("", value, func(_ string, scalar any) any {
		switch v := scalar.(type) {
		case nil:
			return ""
		case string:
			for _, variable := range variables {
				v = strings.ReplaceAll(v, variable, strconv.Itoa(s.tag))
			}
			return v
		}
		return scalar
	}, keepNulls)
}
