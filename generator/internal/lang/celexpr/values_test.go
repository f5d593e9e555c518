package celexpr_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
)

func TestLanguage(t *testing.T) {
	requireValues(t, celexpr.ClusterWide, [][2]string{
		{`[1, "a", {"b": null, "c": [2.5, true]}]`, `[1, "a", {"b": null, "c": [2.5, true]}]`},
		{`[1 < 1.5, 2u > 1, object.spec.replicas == 3.0, 1 != 2]`, `[true, true, true, true]`},
		{`[object.?spec.?paused.orValue("no"), object.?spec.?replicas.orValue(1)]`, `["no", 3]`},
		{`[object.spec.replicas.orValue(1), "plain".orValue("other"), [1].orValue([])]`, `[3, "plain", [1]]`},
		{`object.?a.or(object.?kind).value()`, `"Deployment"`},
		{`optional.of(1).orValue(1 / 0)`, `1`},
		{`{?"a": object.?a, ?"kind": object.?kind, "l": [?optional.none(), ?optional.of(1)]}`, `{"kind": "Deployment", "l": [1]}`},
		{`[optional.ofNonZeroValue({}).hasValue(), object.?kind.optMap(k, k + "s").value()]`, `[false, "Deployments"]`},
		{`[1 / 0 == 1 || true, [0, 1].exists(n, 1 / n == 1)]`, `[true, true]`},
		{`[dyn(object).spec.replicas, object[dyn("kind")], has(dyn(object).spec)]`, `[3, "Deployment", true]`},
		{`[type(1) == int, type({}) == map, type(object) == map]`, `[true, true, true]`},
		{`[b"hi", 7u, duration("90m"), timestamp("2024-02-29T10:00:00Z")]`, `["aGk=", 7, "5400s", "2024-02-29T10:00:00Z"]`},
		{`[{"a": 1}].map(resource, resource.a)`, `[1]`},
		{"{'a-b': 1}.`a-b`", `1`},
	})
}

func TestBindings(t *testing.T) {
	requireValues(t, celexpr.ClusterWide, [][2]string{
		{`oldObject`, `{}`},
		{`[request, namespaceObject]`, `[{}, null]`},
		{`exceptions`, `{"allowedImages": [], "allowedValues": []}`},
	})
	requireValues(t, celexpr.Webhook, [][2]string{
		{`oldObject == null`, `true`},
		{`object.metadata.labels.transformList(k, v, k + "=" + v)`, `["app=web", "owner=kim", "tier=front", "zone=a"]`},
		{`{"b": 1, "c": 2, "a": 3}.transformMap(k, v, v + 1).map(k, k)`, `["a", "b", "c"]`},
	})
}

func TestLibraries(t *testing.T) {
	requireValues(t, celexpr.ClusterWide, [][2]string{
		{`cel.bind(x, 2, x * x)`, `4`},
		{`[base64.encode(b"hi"), string(base64.decode("aGk=")), json.encode({"b": 1, "a": [2]})]`, `["aGk=", "hi", "{\"a\":[2],\"b\":1}"]`},
		{`[lists.range(3).reverse(), [[2], [1, 2]].flatten().distinct().sort(), [1, 2, 3].slice(1, 2)]`, `[[2, 1, 0], [1, 2], [2]]`},
		{`["bb", "a"].sortBy(s, s.size())`, `["a", "bb"]`},
		{`[math.greatest(1, 3), math.ceil(1.2), math.round(2.5), math.round(-2.5, 0), math.round(1234.0, -2)]`, `[3, 2, 3, -3, 1200]`},
		{`[sets.contains([1, 2], [1]), sets.intersects([1], [2])]`, `[true, false]`},
		{`"A,b".lowerAscii().replace("a", "c").split(",").join("-")`, `"c-b"`},
		{`["%s has %d, %.2f".format(["a", 2, 0.5]), strings.quote("a"), "abc".indexOf("c")]`, `["a has 2, 0.50", "\"a\"", 2]`},
		{`[regex.replace("a1", r"(\d)", r"<\1>"), regex.extract("a1", r"\d").value(), regex.extractAll("a1b2", r"\d")]`, `["a<1>", "1", ["1", "2"]]`},
		{`["a1".matches("^a"), matches("a1", "^" + object.kind), "a1b2".find("[0-9]"), "a1b2".findAll("[0-9]")]`, `[true, false, "1", ["1", "2"]]`},
		{`[[1, 2].sum(), [1, 2].isSorted(), [3, 1].min(), ["a", "b"].indexOf("b")]`, `[3, true, 1, 1]`},
		{`[url("https://example.com:8443/a").getPort(), isURL("nope")]`, `["8443", false]`},
		{`[cidr("10.0.0.0/8").containsIP(ip("10.1.1.1")), ip("::1").family()]`, `[true, 6]`},
		{`[format.dns1123Label().validate("ok").hasValue(), format.dns1123Label().validate("No").hasValue()]`, `[false, true]`},
		{`[quantity("1Ki").add(24).asInteger(), quantity("1e3").isLessThan(quantity("1Ki")), isQuantity("1Ei")]`, `[1048, true, true]`},
		{`[semver("v1.2", true).minor(), isSemver("1")]`, `[2, false]`},
		{`[image("nginx").repository(), image("nginx").tag(), parseImageReference("example.com/app:1").registry(), isImage("A B")]`, `["library/nginx", "latest", "example.com", false]`},
		{`[md5("a"), hash.sha1("a").substring(0, 8), sha256("a").substring(0, 8)]`, `["0cc175b9c0f1b6a831c399e269772661", "86f7e437", "ca978112"]`},
		{`[json.marshal({"b": {"c": 1}, "a": [null]}), json.marshal("x")]`, `["{\"a\":[null],\"b\":{\"c\":1}}", "\"x\""]`},
		{`[type(json.unmarshal("1")) == double, type(yaml.parse("n: 1")["false"]) == double]`, `[true, true]`},
		{`yaml.parse("a: &x [yes]\nb: *x")`, `{"a": [true], "b": [true]}`},
		{`listObjToMap([{"k": "a"}, {"k": "b"}], [{"v": {"x": 1}}, {}], "k", "v")`, `{"a": {"x": 1}, "b": null}`},
		{`transform.listObjToMap([], [], "k", "v")`, `{}`},
		{`gzip.decompress(gzip.compress("text"))`, `"text"`},
		{`time.toCron(timestamp("2024-03-03T04:05:06Z"))`, `"5 4 3 3 0"`},
		{`time.truncate(timestamp("2024-03-03T05:05:06Z"), duration("2h"))`, `"2024-03-03T04:00:00Z"`},
		{`[timestamp("2024-07-01T12:00:00+02:00").getHours(), timestamp("2024-07-01T12:00:00Z").getHours("Asia/Tokyo")]`, `[10, 21]`},
	})
}

func TestCertificatesDecode(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(7), DNSNames: []string{"example.com"}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})

	got := evaluate(t, celexpr.ClusterWide, fmt.Sprintf(`cel.bind(c, x509.decode(%q), [c.SerialNumber, c.DNSNames])`, text))
	assert.JSONEq(t, `[7, ["example.com"]]`, got)
}

func TestLocalZoneDoesNotShow(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = berlin
	requireValues(t, celexpr.ClusterWide, [][2]string{
		{`timestamp("2024-01-01T12:00:00Z").getHours("Local")`, `12`},
		{`string(timestamp("2024-01-01T12:00:00+01:00") + duration("4368h"))`, `"2024-07-01T12:00:00+01:00"`},
		{`string(timestamp(0))`, `"1970-01-01T00:00:00Z"`},
	})
}

func TestMapsIterateInOrder(t *testing.T) {
	const letters = `["a", "b", "c", "d"]`
	for range 5 {
		requireValues(t, celexpr.ClusterWide, [][2]string{
			{`{"d": 1, "b": 1, "c": 1, "a": 1}.map(k, k)`, letters},
			{`{"d": object, "b": 1, "c": 1, "a": 1}.filter(k, true)`, letters},
			{`{"d" + "": 1, "b": 1, "c": 1, "a": 1}.map(k, k)`, letters},
			{`{10: 0, "a": 0, 9: 0, true: 0, false: 0}.map(k, k)`, `[false, true, 9, 10, "a"]`},
			{`object.metadata.labels.map(k, k)`, `["app", "owner", "tier", "zone"]`},
			{`json.unmarshal('[{"d": 1, "b": 1, "c": 1, "a": 1}]')[0].map(k, k)`, letters},
			{`yaml.parse("{d: 1, b: 1, c: 1, a: 1}").map(k, k)`, letters},
			{`url("/?d=1&b=1&c=1&a=1").getQuery().map(k, k)`, letters},
			{`cel.bind(l, ["d", "b", "c", "a"].map(k, {"k": k}), listObjToMap(l, l, "k", "k")).map(k, k)`, letters},
			{`cel.bind(m, {"y": {"d": 1, "c": 1}, "x": {"b": 1, "a": 1}}, m.map(k, m[k].map(j, j)).flatten())`, letters},
			{`"%s".format([{"c": 1, "b": 2, "a": 3}])`, `"{\"a\":3, \"b\":2, \"c\":1}"`},
		})
	}
}

func TestVariablesAreLazyAndEvaluatedOnce(t *testing.T) {
	// Evaluated twice, costly would pass the budget.
	got := evaluate(t, celexpr.ClusterWide, `[variables.costly + variables.twice, has(variables.broken), variables.?costly.orValue(0)]`,
		"broken", `1 / 0`, "costly", `sets.intersects(lists.range(5000), lists.range(5000)) ? 1 : 0`, "twice", `variables.costly * 2`)
	assert.JSONEq(t, `[3, true, 1]`, got)
}

func TestProgramsAreSharedOnlyWhereVariablesAgree(t *testing.T) {
	var compiler celexpr.Compiler
	for value, wanted := range map[string]string{`1`: "int", `"a"`: "string", `2`: "int"} {
		scope := compiler.NewScope(celexpr.ClusterWide)
		scope.Define("v", scope.Compile(value, here))
		assert.Equal(t, wanted, scope.Compile(`variables.v + variables.v`, here).Type())
	}
	assert.Empty(t, compiler.NewScope(celexpr.ClusterWide).Compile(`variables.v + variables.v`, here).Type())
}
