package model

import (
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

// server is a cluster that a package is applied to. It knows objects by their real names.
type server map[id]fields

// apply creates or updates each object and prunes the rest. It counts the Jobs that start.
func (s *server) apply(t *rapid.T, documents []*document) (started int) {
	applied := server{}
	for _, d := range documents {
		if !isApplied(d.value) {
			continue
		}
		i := idOf(d.value)
		i.name = nameOf(d.value)
		if applied[i] != nil {
			t.Fatalf("duplicate object: %s is applied twice", i)
		}
		if applied[i] = d.value; i.kind != "Job" {
			continue
		}
		if live := (*s)[i]; live == nil {
			started++
		} else {
			require.Equal(t, immutablePart(live), immutablePart(d.value), "immutable field changed under the name %s", i)
		}
	}
	*s = applied
	return started
}
