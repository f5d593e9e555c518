package immutable

import "github.com/pregen-dev/pregen/generator/internal/object"

func changedWhileImmutable(u update) bool { return u.before["immutable"] == true && changed(u) }

func membersChanged(u update) bool {
	was, is := object.List(u.was), object.List(u.is)
	return !includes(was, is) || !includes(is, was)
}

func clusterIPChanged(u update) bool {
	was, is := object.String(u.before, "spec", "type"), object.String(u.after, "spec", "type")
	switch {
	case was == "ExternalName" || is == "ExternalName":
		return false
	case u.is == nil:
		// The server keeps the old value, and these types cannot be headless.
		return u.was == "None" && (is == "NodePort" || is == "LoadBalancer")
	case u.was == nil:
		// An address may be the one that the cluster chose.
		return u.is == "None"
	}
	return changed(u)
}

func loadBalancerClassChanged(u update) bool {
	return object.String(u.before, "spec", "type") == "LoadBalancer" && object.String(u.after, "spec", "type") == "LoadBalancer" && changed(u)
}

// dataSourceChanged allows for the server, which fills in dataSource and dataSourceRef from each other.
func dataSourceChanged(u update) bool {
	source, ref := object.Get(u.before, "spec", "dataSource"), object.Get(u.before, "spec", "dataSourceRef")
	if u.is == nil {
		return source != nil && ref != nil && object.Get(u.after, "spec", "dataSource") == nil && object.Get(u.after, "spec", "dataSourceRef") == nil
	}
	return !object.Equal(u.is, source) && !object.Equal(u.is, ref)
}

func shrunk(u update) bool {
	was, had := quantity(u.was)
	is, has := quantity(u.is)
	return had && has && is.Cmp(was) < 0
}

func csiChanged(u update) bool {
	const settable = "controllerExpandSecretRef"
	if is := object.Map(u.is); is != nil && object.Get(u.was, settable) == nil {
		u.is = object.Without(is, settable)
	}
	return changed(u)
}
