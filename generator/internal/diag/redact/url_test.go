package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
)

func TestCredentialsInURLs(t *testing.T) {
	for _, c := range []struct{ text, hidden, without string }{
		{"https://token@host/a", "https://(hidden)@host/a", "https://host/a"},
		{"http://u:a/b@host/a", "http://(hidden)@host/a", "http://host/a"},
		{"http://u:12/b@host/a", "http://(hidden)@host/a", "http://host/a"},
		{"https://u:p@/s?s@host/a", "https://(hidden)@host/a", "https://host/a"},
		{"https://me@example.com:p@host/a", "https://(hidden)@host/a", "https://host/a"},
		{"apps/http:/u:p@host/a is missing", "apps/http:/(hidden)@host/a is missing", "apps/http:/host/a is missing"},
		{"oci://u:p@host/a@sha256:1", "oci://(hidden)@host/a@sha256:1", "oci://host/a@sha256:1"},
		{`"https://host/z?ref=v1&token=p"`, `"https://host/z?ref=v1&token=(hidden)"`, `"https://host/z"`},
		{"redis://:p@host", "redis://(hidden)@host", "redis://host"},
	} {
		assert.Equal(t, c.hidden, redact.URLs(c.text))
		assert.Equal(t, c.hidden, redact.URLs(c.hidden))
		assert.Equal(t, c.without, redact.WithoutCredentials(c.text))
	}
	for _, text := range []string{
		"ssh://git@host/a", "ssh://git@host:22/a@b", "git@host:a/b", "image:1@sha256:1", "oci://host:5000/a:1@sha256:1",
		"https://host/a@v1", "https://example.com:8443/a@v1", "http://registry:4873/@scope/name",
	} {
		assert.Equal(t, text, redact.URLs(text))
		assert.Equal(t, text, redact.WithoutCredentials(text))
	}
}
