// Package redact is the one place that knows what is secret.
//
// It guards twice. While a rule runs, a Taint keeps what was computed from a
// Secret out of messages. Afterwards a Redactor hides Secrets' values wherever
// they still stand: in a name, a key, or the diff of a file.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"index/suffixarray"
	"slices"
	"strings"
	"sync"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/ownership"
)

const (
	hidden = "(hidden)"
	// shortest is the length from which a text is taken for a Secret's value.
	// Shorter ones would match by chance.
	shortest = 6
)

// IsSecret reports whether a kind's objects hold secret values.
func IsSecret(kind object.Kind) bool { return kind == object.Secret }

// Values returns the values of a Secret that are not empty, both plain and in base64.
func Values(secret *object.Object) []string {
	var values []string
	for _, value := range object.SecretData(secret.Value) {
		if encoded := object.Text(value); encoded != "" {
			values = append(values, encoded)
			if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil && len(plain) > 0 {
				values = append(values, string(plain))
			}
		}
	}
	return values
}

// Redactor hides the Secrets of one run. It is safe for concurrent use.
type Redactor struct {
	// tainted has the owners whose objects, now or earlier, may be computed from a Secret.
	tainted     map[ownership.Owner]bool
	all, inName func() *strings.Replacer
}

// New returns the Redactor for a run that read some objects and generated others.
func New(kinds *cluster.Kinds, read []*object.Object, generated map[*object.Object]Taint) *Redactor {
	r := &Redactor{tainted: taintedOwners(kinds, read, generated)}
	known := slices.Clone(read)
	for o := range generated {
		known = append(known, o)
	}
	values := sync.OnceValue(func() []string { return worthHiding(known) })
	r.all = sync.OnceValue(func() *strings.Replacer { return replacerOf(values()) })
	r.inName = sync.OnceValue(func() *strings.Replacer {
		var names strings.Builder
		for _, o := range known {
			if r.isTainted(o) {
				names.WriteString(o.ID.Key() + "\n")
			}
		}
		if names.Len() == 0 {
			return replacerOf(nil)
		}
		inName := finder(names.String())
		return replacerOf(slices.DeleteFunc(slices.Clone(values()), func(value string) bool { return !inName(value) }))
	})
	return r
}

// Text hides every Secret's value in a text.
func (r *Redactor) Text(text string) string { return r.all().Replace(text) }

// Message hides only the values that a rule has put in a name. A diagnostic
// quotes no others, and one of them may be an ordinary word of its text.
func (r *Redactor) Message(text string) string { return r.inName().Replace(text) }

func (r *Redactor) isTainted(o *object.Object) bool {
	return o.Generated() && r.tainted[ownership.Of(o)]
}

func taintedOwners(kinds *cluster.Kinds, read []*object.Object, generated map[*object.Object]Taint) map[ownership.Owner]bool {
	tainted := map[ownership.Owner]bool{}
	for o, taint := range generated {
		tainted[ownership.Of(o)] = taint != Untainted
	}
	// Of what is no longer generated, only the marks and the policy can tell.
	suspects := map[string]bool{}
	for _, o := range read {
		if o.ID.Kind.IsPolicy() && mentionsSecret(o) {
			id, _ := kinds.Locate(o.ID)
			suspects[ownership.Rule(id, "")] = true
		}
	}
	for _, o := range read {
		if !o.Generated() {
			continue
		}
		owner := ownership.Of(o)
		if _, known := tainted[owner]; !known {
			tainted[owner] = suspects[owner.Policy()] || strings.HasPrefix(owner.Trigger, object.Secret.Name+"/")
		}
	}
	return tainted
}

// mentionsSecret reports whether a policy may read or spell out a Secret. It is
// wider than Literals, which leaves reading to the taint of a running rule.
func mentionsSecret(policy *object.Object) bool {
	return object.AnyString(policy.Value["spec"], func(text string) bool { return strings.Contains(strings.ToLower(text), "secret") })
}

// worthHiding returns the values of the Secrets among the objects, the longest
// first, as one may lie within another.
//
// It leaves out a value that is also a name or a policy's text: hiding the
// Namespace "tenant" would only give away that a Secret holds that word.
func worthHiding(objects []*object.Object) []string {
	var values []string
	for _, o := range objects {
		if IsSecret(o.ID.Kind) {
			for _, value := range Values(o) {
				values = append(values, strings.TrimSpace(value))
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	isPublic := finder(publicText(objects))
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return len(value) < shortest || isPublic(value) })
}

// finder returns a test of whether a text contains a value, for many values.
func finder(text string) func(value string) bool {
	index := suffixarray.New([]byte(text))
	return func(value string) bool { return len(index.Lookup([]byte(value), 1)) > 0 }
}

func publicText(objects []*object.Object) string {
	var public strings.Builder
	for _, o := range objects {
		if o.Generated() {
			continue
		}
		public.WriteString(o.ID.Key() + "\n")
		if IsSecret(o.ID.Kind) {
			public.WriteString(strings.Join(object.SortedKeys(object.SecretData(o.Value)), "\n") + "\n")
		} else if o.ID.Kind.IsPolicy() {
			_ = json.NewEncoder(&public).Encode(o.Value["spec"]) // A plain value always encodes.
		}
	}
	return public.String()
}

func replacerOf(values []string) *strings.Replacer {
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, hidden)
	}
	return strings.NewReplacer(pairs...)
}
