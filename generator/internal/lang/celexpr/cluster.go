package celexpr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Cluster answers the functions that Kyverno answers from its cluster. Values
// are plain, or Missing. An error is printed as it is if it is a Diagnostic,
// and else as one that may quote a Secret's value.
type Cluster interface {
	Apply(namespace string, value map[string]any, field string) error
	Get(resource GVR, namespace, name string) any
	List(resource GVR, namespace string, labels map[string]string) (kind string, items []any, err error)
	Plural(object.Kind) string
	GlobalContext(name, projection string) (any, error)
}

// GVR is a group, a version and a resource.
type GVR struct{ APIVersion, Plural string }

const (
	applyFunction  = "generator.Apply"
	getFunction    = "resource.Get"
	listFunction   = "resource.List"
	gvrFunction    = "resource.ToGVR"
	globalFunction = "globalContext.Get"
)

// needs says, of each function that cannot run at render time, what it lacks.
var needs = map[string]string{
	"time.now":          "the clock",
	"random":            "randomness",
	"random.random":     "randomness",
	"resource.Post":     "a cluster",
	"image.GetMetadata": "the network",
	"http.Get":          "the network",
	"http.Post":         "the network",
	"http.Client":       "the network",
}

var (
	gvrType        = cel.OpaqueType("schema.GroupVersionResource")
	httpClientType = cel.OpaqueType("http.Context")
)

// defineCluster takes the type of the namespace argument, if functions have one.
func (env *environment) defineCluster(namespace signature) {
	str, dyn := cel.StringType, cel.DynType
	texts, fields := cel.MapType(str, str), cel.MapType(str, dyn)
	byName, byGVR := slices.Concat(signature{str, str}, namespace), slices.Concat(signature{gvrType}, namespace)
	and := func(first signature, last *cel.Type) signature { return append(slices.Clip(first), last) }
	env.define(applyFunction, withArguments(apply), cel.BoolType, and(namespace, cel.ListType(fields)))
	// dyn, unlike a map, can be compared with null.
	env.define(getFunction, withArguments(get), dyn, and(byName, str), and(byGVR, str))
	env.define(listFunction, withArguments(list), fields, byName, and(byName, texts), byGVR, and(byGVR, texts))
	env.define(gvrFunction, withArguments(toGVR), gvrType, signature{str, str})
	env.define(globalFunction, withArguments(globalContext), dyn, signature{str}, signature{str, str})

	env.define("time.now", nil, cel.TimestampType, signature{})
	env.define("random", nil, str, signature{}, signature{str})
	env.define("random.random", nil, str, signature{}, signature{str})
	env.define("resource.Post", nil, fields, signature{str, str, fields}, signature{str, str, str, fields})
	env.define("image.GetMetadata", nil, dyn, signature{str})
	env.defineHTTP("Get", dyn, signature{str}, signature{str, texts})
	env.defineHTTP("Post", dyn, signature{str, dyn}, signature{str, dyn, texts})
	env.defineHTTP("Client", httpClientType, signature{str})
}

// defineHTTP declares a function of http, and the same method of a client. That
// needs no body, as no client can be made.
func (env *environment) defineHTTP(method string, result *cel.Type, signatures ...signature) {
	env.define("http."+method, nil, result, signatures...)
	for _, name := range []string{method, strings.ToLower(method)} {
		for i, args := range signatures {
			env.options = append(env.options, cel.Function(name, cel.MemberOverload("client_"+name+strconv.Itoa(i), append(signature{httpClientType}, args...), result)))
		}
	}
}

// respell applies a change of case to the first letter of a method that has
// two spellings, such as resource.Get and resource.get.
func respell(name string, change func(string) string) string {
	qualifier, method, _ := strings.Cut(name, ".")
	if method == "" || !slices.Contains([]string{"generator", "resource", "globalContext", "http", "image"}, qualifier) {
		return name
	}
	return qualifier + "." + change(method[:1]) + method[1:]
}

func canonical(name string) string { return respell(name, strings.ToUpper) }

// gvrValue is what resource.ToGVR returns.
type gvrValue struct {
	opaque
	GVR
}

func (g gvrValue) Equal(other ref.Val) ref.Val { return types.Bool(other == g) }

func toGVR(e *Evaluation, args *arguments) (any, error) {
	apiVersion, kind := args.text("the apiVersion"), args.text("the kind")
	if args.err != nil {
		return nil, args.err
	}
	e.reserve(len(kind))
	return gvrValue{opaque{gvrType}, GVR{apiVersion, e.Cluster.Plural(object.KindOf(apiVersion, kind))}}, nil
}

func get(e *Evaluation, args *arguments) (any, error) {
	resource, namespace, name := args.gvr(), args.namespace(e), args.text("the name")
	if args.err != nil {
		return nil, args.err
	}
	e.Spend(LookupCost)
	return e.Cluster.Get(resource, namespace, name), nil
}

func list(e *Evaluation, args *arguments) (any, error) {
	resource, namespace, labels := args.gvr(), args.namespace(e), args.labels(e)
	if args.err != nil {
		return nil, args.err
	}
	kind, items, err := e.Cluster.List(resource, namespace, labels)
	e.Spend(LookupCost + itemCost*len(items))
	return map[string]any{"apiVersion": resource.APIVersion, "kind": kind + "List", "items": items}, err
}

var errNoGlobalContext = diag.Errorf("a namespaced policy has no global context").Curef("use resource.Get or resource.List, or make it a GeneratingPolicy")

func globalContext(e *Evaluation, args *arguments) (any, error) {
	if e.scope.dialect == Namespaced {
		e.Abort(errNoGlobalContext)
	}
	name, projection := args.text("the entry"), ""
	if len(args.rest) > 0 {
		projection = args.text("the projection")
	}
	if args.err != nil {
		return nil, args.err
	}
	// Fetching and projecting cost as much as the entry is large, so each is done once.
	return e.once(strings.Join([]string{globalFunction, name, projection}, "\n"), func() any {
		e.Spend(LookupCost)
		return valueOrError(e.Cluster.GlobalContext(name, projection))
	}), nil
}

func apply(e *Evaluation, args *arguments) (any, error) {
	namespace, last := args.namespace(e), args.next()
	objects, isList := last.(traits.Lister)
	if args.check(isList, last, "the last argument of "+applyFunction, "a list of objects"); args.err != nil {
		return nil, args.err
	}
	for i := range types.Int(count(objects)) {
		value, err := e.plain(objects.Get(i), 0)
		if err != nil {
			return nil, err
		}
		fields, isMap := value.(map[string]any)
		if !isMap {
			return nil, wrongType(objects.Get(i), "an item of the list for "+applyFunction, "an object")
		}
		e.Spend(objectCost * (1 + len(object.List(fields, "items"))))
		if err := e.Cluster.Apply(namespace, fields, e.running.Field); err != nil {
			return nil, err
		}
	}
	return types.True, nil
}
