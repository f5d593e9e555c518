package celexpr

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	sdkgzip "github.com/kyverno/sdk/extensions/cel/libs/gzip"
	"github.com/kyverno/sdk/extensions/cel/libs/hash"
	"github.com/kyverno/sdk/extensions/cel/libs/image"
	"github.com/kyverno/sdk/extensions/cel/libs/math"
	"github.com/kyverno/sdk/extensions/cel/libs/x509"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// defineLibrary adds Kyverno's functions that need nothing but their arguments.
func (env *environment) defineLibrary() {
	env.options = append(env.options,
		sdkgzip.Lib(sdkgzip.Latest()), hash.Lib(hash.Latest()), image.Lib(image.Latest()), math.Lib(math.Latest()), x509.Lib(x509.Latest()))

	// The SDK's versions of these have no limit, fail on map literals, or come in one library with the clock.
	str, dyn, list := cel.StringType, cel.DynType, cel.ListType(cel.DynType)
	env.bodies["gzip.decompress"] = unary(decompress)
	env.define("json.marshal", unary(marshalJSON), str, signature{dyn})
	env.define("json.unmarshal", unary(unmarshalJSON), dyn, signature{dyn})
	env.define("yaml.parse", unary(parseYAML), dyn, signature{str})
	env.define("listObjToMap", binary(listsToMap), cel.MapType(str, dyn), signature{list, list, str, str})
	env.define("transform.listObjToMap", binary(listsToMap), cel.MapType(str, dyn), signature{list, list, str, str})
	env.define("time.toCron", unary(toCron), str, signature{cel.TimestampType})
	env.define("time.truncate", binary(truncateTime), cel.TimestampType, signature{cel.TimestampType, cel.DurationType})
}

// unary checks the type of a function's one argument, which may be dyn.
func unary[A ref.Val](body func(*Evaluation, A) (any, error)) function {
	return func(e *Evaluation, args []ref.Val) ref.Val {
		if a, fits := args[0].(A); fits {
			return valueOrError(body(e, a))
		}
		return types.NoSuchOverloadErr()
	}
}

// binary checks the types of a function's first two arguments.
func binary[A, B ref.Val](body func(a A, b B, rest []ref.Val) (any, error)) function {
	return func(_ *Evaluation, args []ref.Val) ref.Val {
		a, fits := args[0].(A)
		if b, fitsToo := args[1].(B); fits && fitsToo {
			return valueOrError(body(a, b, args[2:]))
		}
		return types.NoSuchOverloadErr()
	}
}

func decompress(e *Evaluation, packed types.Bytes) (any, error) {
	e.Spend(gzipCost)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	unpacked, err := io.ReadAll(io.LimitReader(reader, object.MaxValueSize+1))
	e.reserve(len(unpacked))
	return string(unpacked), err
}

func marshalJSON(e *Evaluation, value ref.Val) (any, error) {
	plain, err := e.plain(orNull(value), 0)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(plain)
	return string(encoded), err
}

func unmarshalJSON(_ *Evaluation, encoded types.String) (value any, err error) {
	err = json.Unmarshal([]byte(encoded), &value)
	return value, err
}

// parseYAML is JMESPath's: Kyverno reads YAML alike in both of its languages.
func parseYAML(e *Evaluation, encoded types.String) (any, error) {
	value, err := jmespath.ParseYAML(string(encoded))
	if err != nil {
		return nil, e.FromJMESPath(err)
	}
	// Aliases make a value larger than its text.
	e.read(adapter{}.NativeToValue(value))
	return value, nil
}

func listsToMap(keys, values traits.Lister, fields []ref.Val) (any, error) {
	if count(keys) != count(values) {
		return nil, diag.Errorf("listObjToMap() is given lists of different lengths").Curef("pass one value for each key")
	}
	entries := map[ref.Val]ref.Val{}
	for i := range types.Int(count(keys)) {
		withKey, isMap := keys.Get(i).(traits.Mapper)
		withValue, isMapToo := values.Get(i).(traits.Mapper)
		if !isMap || !isMapToo {
			return nil, diag.Errorf("listObjToMap() is given an item that is no map").Curef("pass two lists of maps")
		}
		key, _ := withKey.Find(fields[0])
		if _, isText := key.(types.String); !isText {
			return nil, diag.Errorf("listObjToMap() is given an item whose key field holds no string").Curef("filter such items out")
		}
		value, found := withValue.Find(fields[1])
		if !found {
			value = types.NullValue
		}
		entries[key] = value
	}
	return sorted(types.NewRefValMap(adapter{}, entries)), nil
}

func toCron(_ *Evaluation, t types.Timestamp) (any, error) { return jmespath.Cron(t.Time), nil }

func truncateTime(t types.Timestamp, unit types.Duration, _ []ref.Val) (any, error) {
	return types.Timestamp{Time: t.Truncate(unit.Duration)}, nil
}
