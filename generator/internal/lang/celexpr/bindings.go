package celexpr

import (
	"iter"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Bindings supplies object, request and namespaceObject, as plain values.
type Bindings interface {
	Object() (object.ID, map[string]any)
	Request() map[string]any
	NamespaceObject(reader Place) any
	// Taint says whether what has been read so far could hold a Secret's value.
	Taint() redact.Taint
}

// evaluationName binds the Evaluation itself, under a name that no expression can spell.
const evaluationName = "@evaluation"

func evaluationOf(f *frame) *Evaluation {
	e, _ := f.ResolveName(evaluationName)
	return e.(*Evaluation)
}

// activation gives shared programs the state of one evaluation.
type activation struct{ e *Evaluation }

func (activation) Parent() interpreter.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	e := a.e
	switch name {
	case evaluationName:
		return e, true
	case "object":
		_, value := e.bindings.Object()
		return value, true
	case "oldObject":
		if e.scope.dialect == Webhook {
			return types.NullValue, true
		}
		return map[string]any{}, true
	case "variables":
		return variables{opaque{variablesType}, e}, true
	case "exceptions":
		plain := func(text string) any { return text }
		return map[string]any{"allowedImages": lists.Map(e.AllowedImages, plain), "allowedValues": lists.Map(e.AllowedValues, plain)}, true
	case "request":
		fields := e.once(name, func() any { return e.bindings.Request() })
		return admissionRequest{adapter{}.NativeToValue(fields).(traits.Mapper), e}, true
	case "namespaceObject":
		return e.once(name, func() any { return e.bindings.NamespaceObject(e.running.Place) }), true
	case "authorizer", "authorizer.requestResource":
		e.needsUser("authorizer")
	}
	return nil, false
}

// once computes a value the first time that it is asked for.
func (e *Evaluation) once(name string, compute func() any) any {
	value, known := e.computed[name]
	if !known {
		value = compute()
		e.computed[name] = value
	}
	return value
}

func (e *Evaluation) needsUser(name string) {
	e.node = 0
	e.Abort(unavailable(name, "the requesting user"))
}

// admissionRequest is a map that cannot say who made the request.
type admissionRequest struct {
	traits.Mapper
	e *Evaluation
}

func (r admissionRequest) Find(key ref.Val) (ref.Val, bool) {
	if text(key) == "userInfo" {
		r.e.needsUser("request.userInfo")
	}
	return r.Mapper.Find(key)
}

func (r admissionRequest) Contains(key ref.Val) ref.Val {
	_, found := r.Find(key)
	return types.Bool(found)
}

// variables is the binding of that name. Each is evaluated when it is first read.
type variables struct {
	opaque
	e *Evaluation
}

var errCycle = diag.Errorf("a variable reads itself").Curef("let it read only earlier ones")

func (v variables) IsSet(name ref.Val) ref.Val {
	return types.Bool(v.e.scope.variables[text(name)] != nil)
}

func (v variables) Get(key ref.Val) ref.Val {
	e, x := v.e, v.e.scope.variables[text(key)]
	value, begun := e.values[x]
	switch {
	case x == nil:
		return types.NewErr("no such key: %s", text(key))
	case value != nil:
		return value
	case begun:
		e.Abort(errCycle)
	}
	e.values[x] = nil
	err := e.evaluate(x, func(result ref.Val) error { value = result; return nil })
	if err != nil {
		value = types.WrapErr(err)
	}
	if e.values[x] = value; e.Fatal(err) {
		panic(err)
	}
	return value
}

// Inputs yields the first few paths that an expression reads from the bindings,
// with their values. It leaves out bindings that have not been computed.
func (e *Evaluation) Inputs(x *Expression) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		left := 4
		for _, path := range x.paths {
			value, known := e.computed[path[0]]
			if path[0] == "object" {
				_, value = e.bindings.Object()
			} else if !known {
				continue
			}
			if left--; !yield(spellPath(path), object.Get(value, path[1:]...)) || left == 0 {
				return
			}
		}
	}
}

func spellPath(path []string) string {
	var spelt strings.Builder
	spelt.WriteString(path[0])
	for _, key := range path[1:] {
		if strings.ContainsAny(key, "./- ") {
			spelt.WriteString("[" + strconv.Quote(key) + "]")
		} else {
			spelt.WriteString("." + key)
		}
	}
	return spelt.String()
}
