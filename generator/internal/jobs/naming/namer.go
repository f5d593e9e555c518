// Package naming gives Jobs names that are a hash of what the API server will
// not let change, and makes the references to them follow.
//
// The hash is a stored format: a change to it runs users' migrations again.
package naming

import (
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/jobs/refs"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Namer knows which objects get named.
type Namer struct {
	config  *config.Config
	kinds   *cluster.Kinds
	plurals refs.Plurals
}

// New returns a Namer for a config.
func New(c *config.Config, kinds *cluster.Kinds) *Namer {
	n := &Namer{config: c, kinds: kinds, plurals: refs.Plurals{}}
	for _, kind := range c.NamedKinds() {
		n.plurals[kind] = kinds.Plural(kind)
	}
	return n
}

// Identity returns the identity that an object keeps from render to render:
// the namespace where it lands and, if it is named, its prefix less the dash.
func (n *Namer) Identity(o *object.Object) object.ID {
	id, _ := n.kinds.Locate(o.ID)
	if prefix := n.Prefix(o); prefix != "" {
		id.Name = strings.TrimSuffix(prefix, "-")
	}
	return id
}
