package object

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// duplicate is a key that its map had already.
type duplicate struct {
	key *yaml.Node
	// parent is the path of the map, with a dot before each key.
	parent string
}

func (d duplicate) error() *diag.Diagnostic {
	return lineOf(d.key).Errorf("duplicate key %q", resolve(d.key).Value).Curef("remove one, or put a --- line between two objects")
}

// noteDuplicate keeps the first few, which show the fault as well as all would.
func (w *walk) noteDuplicate(key *yaml.Node) {
	const most = 10
	if len(w.duplicates) < most && !slices.ContainsFunc(w.duplicates, func(d duplicate) bool { return d.key == key }) {
		w.duplicates = append(w.duplicates, duplicate{key: key})
	}
}

// placeDuplicates puts a step before the paths of those that were found beneath it.
func (w *walk) placeDuplicates(from int, step string) {
	for i := from; i < len(w.duplicates); i++ {
		w.duplicates[i].parent = step + w.duplicates[i].parent
	}
}

// refuseDuplicates returns an error where letting the last key win would lose
// an object, or change what a whole run does.
func (w *walk) refuseDuplicates(root *yaml.Node, kind Kind, role Role) error {
	if len(w.duplicates) == 0 {
		return nil
	}
	if repeatedKey(root, "kind") != nil || (repeatedKey(root, "apiVersion") != nil && repeatedKey(root, "metadata") != nil) {
		return CheckKeys(root)
	}
	if kind.IsPolicy() || kind.IsException() || kind.Group == Config.Group || role == FromFunctionConfig {
		return w.duplicates[0].error()
	}
	return nil
}

// CheckKeys refuses a mapping that has one of its own keys twice.
func CheckKeys(mapping *yaml.Node) error {
	if key := repeatedKey(mapping, ""); key != nil {
		return duplicate{key: key}.error()
	}
	return nil
}

// repeatedKey returns the second key of a name in a mapping, or with "" of any name.
func repeatedKey(mapping *yaml.Node, name string) *yaml.Node {
	seen := map[string]bool{}
	for key := range entries(resolve(mapping)) {
		text := resolve(key).Value
		if seen[text] && !isMerge(key) && (name == "" || text == name) {
			return key
		}
		seen[text] = true
	}
	return nil
}

// withoutOverridden returns a mapping less the entries that a later one of the
// same name overrides, as far as drop selects that name.
func withoutOverridden(mapping *yaml.Node, drop func(name string) bool) *yaml.Node {
	if repeatedKey(mapping, "") == nil {
		return mapping
	}
	last := map[string]*yaml.Node{}
	for key := range entries(mapping) {
		last[resolve(key).Value] = key
	}
	kept := *mapping
	kept.Content = nil
	for key, value := range entries(mapping) {
		if name := resolve(key).Value; isMerge(key) || last[name] == key || !drop(name) {
			kept.Content = append(kept.Content, key, value)
		}
	}
	return &kept
}

// DuplicateKeys warns of the keys that the objects' YAML has twice.
func DuplicateKeys(objects ...[]*Object) (warnings diag.List) {
	for _, o := range slices.Concat(objects...) {
		if o.Source == nil {
			continue
		}
		for _, d := range o.Source.duplicates {
			name := resolve(d.key).Value
			warnings.Add(Allow(o.Place(strings.TrimPrefix(d.parent+"."+name, ".")).Warnf(diag.DuplicateKey, "duplicate key %q: the last one wins", name).
				Curef("remove one"), o))
		}
	}
	return warnings
}
