package expand

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

var serverSet = []string{
	"uid", "resourceVersion", "creationTimestamp", "managedFields", "selfLink", "generation", "deletionTimestamp", "deletionGracePeriodSeconds",
}

// strip removes what belongs to a cluster or to another object, and returns the
// resource that the target is a copy of, or nil.
func (b *targetBuilder) strip(target object.ID) (source *cluster.Resource) {
	if uid := object.String(b.metadata, "uid"); uid != "" {
		source = b.cluster.ByUID(uid)
	}
	for _, field := range serverSet {
		delete(b.metadata, field)
	}
	if source != nil {
		delete(b.body, "status")
		delete(b.metadata, "generateName")
		maps.DeleteFunc(object.Map(b.metadata, "annotations"), isClaim)
		maps.DeleteFunc(object.Map(b.metadata, "labels"), isClaim)
		if source.ID.Namespace != target.Namespace {
			delete(b.metadata, "ownerReferences")
		}
		if source.ID.Kind == object.Namespace {
			delete(object.Map(b.metadata, "labels"), cluster.NameLabel)
		}
		b.restoreStringData(target.Kind)
	}
	b.dropStandInOwners()
	return source
}

// restoreStringData takes out of a Secret's data what the cluster view folded in.
func (b *targetBuilder) restoreStringData(kind object.Kind) {
	data, plain := object.Map(b.body, "data"), object.Map(b.body, "stringData")
	if kind != object.Secret || len(plain) == 0 {
		return
	}
	for key, text := range plain {
		if data[key] == base64.StdEncoding.EncodeToString([]byte(object.Text(text))) {
			delete(data, key)
		}
	}
	if len(data) == 0 {
		delete(b.body, "data")
	}
}

func (b *targetBuilder) dropStandInOwners() {
	owners := slices.DeleteFunc(object.List(b.metadata, "ownerReferences"), func(reference any) bool {
		owner := b.cluster.ByUID(object.String(reference, "uid"))
		if owner == nil || !owner.HasStandInUID() {
			return false
		}
		b.diagnostics.Add(b.policy().Place(b.field).Warnf(diag.OwnerDropped, "an ownerReference to a %s is dropped", owner.ID.Kind.Name).
			Curef("remove it, as pruning does its work: only a cluster knows the uid, and with a wrong one the garbage collector would delete the object"))
		return true
	})
	if len(owners) > 0 {
		b.metadata["ownerReferences"] = owners
	} else {
		delete(b.metadata, "ownerReferences")
	}
}

func (b *targetBuilder) checkSecrets(source *cluster.Resource) {
	if b.request.Taint() == redact.Untainted && source == nil {
		return
	}
	if object.AnyString(b.body, isMasked) {
		b.fail("the generated object would hold %s, which flux build puts in place of an encrypted value", masked).
			Curef("give pregen the encrypted file under policies or context, and leave it out of the build")
	}
	if !b.Stored {
		return
	}
	for _, secret := range b.request.SecretsRead() {
		if secret.Object.Origin.Role == object.FromContext && (secret == source || (source == nil && b.holdsValueOf(secret))) {
			b.diagnostics.Add(b.policy().Place(b.field).Errorf("git would keep the value of %s", secret.ID).
				Curef("it comes from context: give its SOPS file under policies, leave the rule to the cluster with %s, or allow this", object.SkipAnnotation).WithCode(diag.ContextSecret))
			return
		}
	}
}

func (b *targetBuilder) holdsValueOf(secret *cluster.Resource) bool {
	content := object.Without(b.body, "metadata")
	return slices.ContainsFunc(redact.Values(secret.Object), func(value string) bool {
		return object.AnyString(content, func(text string) bool { return strings.Contains(text, value) })
	})
}

// noteSecretCopies tells once that the output holds more Secrets than the input.
func noteSecretCopies(generated []*Generated) diag.List {
	copies := slices.DeleteFunc(slices.Clone(generated), func(g *Generated) bool { return g.source == nil || !redact.IsSecret(g.source.ID.Kind) })
	if len(copies) == 0 {
		return noteMAC(generated)
	}
	first := copies[0]
	return append(noteMAC(generated), first.place().Infof("copying %s puts its value in the output (%s copied in all)", first.source.ID, diag.Count(len(copies), "Secret")).
		Curef("guard the output as you do the source").For(first.Rule.Name, ""))
}
