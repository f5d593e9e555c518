package celexpr

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	_ "time/tzdata" // The image has no zone files.

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"
)

// Dialect says which names an expression can use.
type Dialect uint8

// The dialects.
const (
	// ClusterWide is that of a GeneratingPolicy.
	ClusterWide Dialect = iota
	// Namespaced is that of a NamespacedGeneratingPolicy, whose functions take no namespace.
	Namespaced
	// Webhook is that of the match conditions that the API server evaluates.
	Webhook
)

// environments are built on first use, so that a run without CEL pays nothing.
var environments = [...]func() *environment{
	ClusterWide: sync.OnceValue(func() *environment { return newEnvironment().forPolicy(cel.StringType).build() }),
	Namespaced:  sync.OnceValue(func() *environment { return newEnvironment().forPolicy().build() }),
	Webhook:     sync.OnceValue(func() *environment { return newEnvironment().forWebhook().build() }),
}

func (s *Scope) environment() *environment { return environments[s.dialect]() }

// environment is what all programs of a dialect share.
type environment struct {
	options []cel.EnvOption
	// bodies has the functions that this package supplies, or replaces.
	bodies map[string]function

	*cel.Env
	declarations *checker.Env
	functions    interpreter.Dispatcher
	planner      interpreter.Interpreter
}

func (env *environment) build() *environment {
	var err error
	env.Env, err = cel.NewCustomEnv(env.options...)
	must(err)
	env.declarations, err = checker.NewEnv(env.Container, env.CELTypeProvider(), checker.CrossTypeNumericComparisons(true))
	must(err)
	must(env.declarations.AddIdents(env.Variables()...))
	env.functions = interpreter.NewDispatcher()
	for _, function := range env.Functions() {
		if !function.IsDeclarationDisabled() {
			must(env.declarations.AddFunctions(function))
		}
		bindings, err := function.Bindings()
		must(err)
		must(env.functions.Add(bindings...))
	}
	attributes := interpreter.NewAttributeFactory(env.Container, adapter{}, env.CELTypeProvider())
	env.planner = interpreter.NewInterpreter(env.functions, env.Container, env.CELTypeProvider(), adapter{}, attributes)
	return env
}

// must panics at an error in this package's own declarations, which no input can cause.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("declaring the CEL environment: %w", err))
	}
}

func newEnvironment() *environment {
	return &environment{bodies: maps.Clone(intrinsics), options: []cel.EnvOption{
		cel.CustomTypeAdapter(adapter{}),
		cel.StdLib(),
		cel.OptionalTypes(),
		cel.EnableIdentifierEscapeSyntax(),
		ext.Bindings(),
		ext.Encoders(),
		ext.Lists(ext.ListsVersion(3), ext.ListsMaxRangeSize(budget)),
		ext.Math(),
		ext.Protos(),
		ext.Regex(),
		ext.Sets(),
		ext.Strings(ext.StringsVersion(2), ext.StringsMaxPrecision(maxPrecision)),
		library.CIDR(),
		library.Format(),
		library.IP(),
		library.Lists(),
		library.Quantity(),
		library.Regex(),
		library.SemverLib(library.SemverVersion(1)),
		library.URLs(),
		cel.Variable("object", cel.DynType),
		cel.Variable("oldObject", cel.DynType),
		cel.Variable("namespaceObject", cel.DynType),
		cel.Variable("request", cel.DynType),
	}}
}

func (env *environment) forWebhook() *environment {
	env.options = append(env.options,
		ext.TwoVarComprehensions(),
		library.Authz(),
		library.AuthzSelectors(),
		cel.Variable("authorizer", library.AuthorizerType),
		cel.Variable("authorizer.requestResource", library.ResourceCheckType),
	)
	return env
}

// forPolicy takes the type of the namespace argument, if functions have one.
func (env *environment) forPolicy(namespace ...*cel.Type) *environment {
	env.options = append(env.options,
		cel.Variable("variables", variablesType),
		cel.Variable("exceptions", cel.MapType(cel.StringType, cel.ListType(cel.StringType))),
		plainOrValue(),
	)
	env.defineLibrary()
	env.defineCluster(namespace)
	return env
}

type signature = []*cel.Type

// define declares a function under each of its spellings. One that is listed in needs has no body.
func (env *environment) define(name string, body function, result *cel.Type, signatures ...signature) {
	for _, spelling := range slices.Compact([]string{name, respell(name, strings.ToLower)}) {
		var overloads []cel.FunctionOpt
		for i, args := range signatures {
			overloads = append(overloads, cel.Overload(spelling+"_"+strconv.Itoa(i), args, result))
		}
		// planCall supplies the body. The binding only satisfies the planner.
		unused := cel.SingletonFunctionBinding(func(...ref.Val) ref.Val { return types.NoSuchOverloadErr() })
		env.options = append(env.options, cel.Function(spelling, append(overloads, unused)...))
		if env.bodies[spelling] = body; needs[name] != "" {
			env.bodies[spelling] = func(e *Evaluation, _ []ref.Val) ref.Val {
				e.Abort(unavailable(functionName(spelling), needs[name]))
				return nil
			}
		}
	}
}

// plainOrValue lets orValue take a receiver that is no optional.
func plainOrValue() cel.EnvOption {
	key, value := cel.TypeParamType("K"), cel.TypeParamType("V")
	var overloads []cel.FunctionOpt
	for _, t := range []*cel.Type{
		cel.BoolType, cel.IntType, cel.UintType, cel.DoubleType, cel.StringType, cel.BytesType,
		cel.TimestampType, cel.DurationType, cel.ListType(value), cel.MapType(key, value),
	} {
		overloads = append(overloads, cel.MemberOverload(t.TypeName()+"_orValue", []*cel.Type{t, cel.DynType}, t))
	}
	return cel.Function("orValue", overloads...)
}

var variablesType = cel.ObjectType("kyverno.variables")

// withVariables shows the checker a scope's variables as the fields of a struct.
type withVariables struct {
	types.Provider
	scope *Scope
}

func (p withVariables) FindStructType(name string) (*types.Type, bool) {
	if name == variablesType.TypeName() {
		return types.NewTypeTypeWithParam(variablesType), true
	}
	return p.Provider.FindStructType(name)
}

func (p withVariables) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if name != variablesType.TypeName() {
		return p.Provider.FindStructFieldType(name, field)
	}
	variable, defined := p.scope.variables[field]
	if !defined {
		return nil, false
	}
	return &types.FieldType{Type: variable.result}, true
}
