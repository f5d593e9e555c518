package expand

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/ownership"
)

// indexExisting finds what is written by hand, or is the output of another run.
func (e *expander) indexExisting(resources []*cluster.Resource) {
	e.existing = make(map[object.ID][]*cluster.Resource, len(resources))
	for _, r := range resources {
		// A dump shows what Kyverno generated, and an assumed Namespace is written nowhere.
		o := r.Object
		if o.Origin.Role == object.Item || (o.Origin.Role != object.FromContext && !o.Assumed() && !r.Generated) {
			e.existing[r.ID] = append(e.existing[r.ID], r)
		}
	}
}

// existingAs returns the object that already is what a rule generated, or nil.
func (e *expander) existingAs(g *Generated) *cluster.Resource {
	found := e.existing[g.ID]
	if len(found) == 0 || g.ID.Name != strings.TrimSuffix(g.target.Name, "-") {
		// Jobs that share only a prefix are different Jobs.
		found = append(slices.Clone(e.existing[g.target]), slices.DeleteFunc(slices.Clone(found), func(r *cluster.Resource) bool {
			return ownership.Of(r.Object) != g.Owner && e.difference(g, r) != ""
		})...)
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, cluster.Compare)
}

// difference returns a field in which a generated object and an existing one differ, or "".
// Hosts change metadata, so that does not count.
func (e *expander) difference(g *Generated, existing *cluster.Resource) string {
	return firstDifference(object.Without(e.resource(g.Object).Value(), "metadata"), object.Without(existing.Value(), "metadata"))
}

func (e *expander) supersede(g *Generated, existing *cluster.Resource) {
	g.SupersededBy = existing.Object
	if !existing.Generated {
		g.report(g.place().Infof("%s is written by hand, so it is not generated", existing.Object.Describe()))
		return
	}
	// Within one run this is an error. Here an overlay may have made the difference.
	if owner := ownership.Of(existing.Object); owner != g.Owner {
		if field := e.difference(g, existing); field != "" {
			g.report(g.place().Warnf(diag.OtherRun, "another run's %s differs at %s", existing.ID, field[1:]).
				Curef("it stays as %s made it for %s; make the rules agree, or narrow one match", owner.Rule, owner.Trigger))
		}
	}
}
