package jmespath

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStringFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[starts_with(name, 'sh'), starts_with(name, 'op')]", `[true, false]`},
		{"[ends_with(name, 'sh'), ends_with(name, 'op')]", `[false, true]`},
		{"[compare('Z', name), compare(name, name), compare(name, 'sh')]", `[-1, 0, 1]`},
		{"[equal_fold('ÉTÉ', 'été'), equal_fold('ete', 'été')]", `[true, false]`},
		{"[to_upper('ça'), to_lower('ÇA')]", `["ÇA", "ça"]`},
		{"trim('._web._', '_.')", `"web"`},
		{"trim_prefix('team-team-a', 'team-')", `"team-a"`},
		{"[truncate('日本語', ~2~), truncate(name, ~0.9~), truncate(name, ~-3~), truncate(name, ~1e300~)]", `["日本", "", "", "shop"]`},
		{"[split('x=y=', '='), split('', '='), split('日本', ''), split('', '')]", `[["x", "y", ""], [""], ["日", "本"], []]`},
		{"[join('/', keys(labels)), join('/', ~[]~)]", `["app/tier/zone", ""]`},
		{"join(',', ports[].port)", fails},
		{"[replace('xxx', 'x', 'y', ~1.5~), replace('xxx', 'x', 'y', ~-7~), replace('xxx', 'x', 'y', ~1e300~)]", `["yxx", "yyy", "yyy"]`},
		{"replace_all('eu_west_1', '_', '-')", `"eu-west-1"`},
	})
}

func TestPatternFunctions(t *testing.T) {
	check(t, `{"re": "^s", "bad": "*"}`, []row{
		{"[pattern_match('s?o*', 'shop'), pattern_match('s?o', 'shop'), pattern_match('8*', ~8080~)]", `[true, false, true]`},
		{"pattern_match('*', ~true~)", fails},
		{"[regex_match(re, 'shop'), regex_match(re, 'app'), regex_match('ho', 'shop')]", `[true, false, true]`},
		{"regex_match(bad, 'shop')", fails},
		{"~true~ || regex_match('*', 'shop')", `true`},
		{`regex_replace_all('(\w+)@(\w+)', 'ann@corp', '$2/${1}x')`, `"corp/annx"`},
		{"regex_replace_all('^', ~16777217~, ~0.5~)", `"0.516777216"`},
		{"regex_replace_all_literal('(o)', 'shop', '$1')", `"sh$1p"`},
	})
}

func TestCollectionFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[length('né'), length(ports), length(labels)]", `[2, 3, 3]`},
		{"length(gone)", fails},
		{"[reverse('né'), reverse(ports)[].port]", `["én", [80, 9090, 443]]`},
		{"merge(ports[0], ports[1], {x: zero})", `{"name": "https", "port": 9090, "x": 0}`},
		{"merge(labels, gone)", fails},
		{"[not_null(gone, none, zero), not_null(none)]", `[0, null]`},
		{"[contains(name, 'ho'), contains('1', ~1~), contains(ports, {port: ~9090~}), contains(ports, none)]", `[true, false, true, false]`},
		{"[keys(labels), values(labels), keys(~{}~)]", `[["app", "tier", "zone"], ["shop", "web", "eu"], []]`},
		{"map(&name, ports)", `["https", null, "http"]`},
		{"items(ports[0], 'k', 'v')", `[{"k": "name", "v": "https"}, {"k": "port", "v": 443}]`},
		{"items([name], 'k', 'v')", `[{"k": 0, "v": "shop"}]`},
		{"[lookup(labels, 'zone'), lookup(labels, 'gone'), lookup(ports, ~2~).port]", `["eu", null, 80]`},
		{"[lookup(ports, ~-2~), lookup(ports, ~1e300~)]", `[null, null]`},
		{"lookup(labels, zero)", fails},
		{"lookup(ports, ~1.5~)", fails},
		{"[label_match({app: name}, labels), label_match({app: 's*'}, labels), label_match({x: none}, labels)]", `[true, false, false]`},
		{"label_match({ports: ports}, @)", `true`},
		{"object_from_lists([name, ~2.5~, ~true~], [zero, name])", `{"shop": 0, "2.5": "shop", "true": null}`},
		{"object_from_lists([labels], [zero])", fails},
	})
}

func TestOrderFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[sort(ports[].port), sort(['b', 'B', 'a']), sort(~[]~)]", `[[80, 443, 9090], ["B", "a", "b"], []]`},
		{"sort([name, zero])", fails},
		{"sort([labels])", fails},
		{"[min(ports[].port), max(ports[].port), min(ports[].name), max(ports[].name)]", `[80, 9090, "http", "https"]`},
		{"[min(~[]~), max(~[]~), min_by(~[]~, &a), max_by(~[]~, &a)]", `[null, null, null, null]`},
		{"sort_by(ports, &port)[].port", `[80, 443, 9090]`},
		{"sort_by(ports, &type(name))[].port", `[9090, 443, 80]`},
		{"sort_by(ports, &name)", fails},
		{"sort_by([labels], &gone)[0].app", `"shop"`},
		{"[min_by(ports, &port).port, max_by(ports, &port).port]", `[80, 9090]`},
		{"[min_by(ports, &'tie').port, max_by(ports, &'tie').port]", `[443, 443]`},
	})
}

func TestConversionFunctions(t *testing.T) {
	check(t, shop, []row{
		{"map(&type(@), [name, zero, none, ports, labels, !name])", `["string", "number", "null", "array", "object", "boolean"]`},
		{"[to_array(name), to_array([name]), to_array(none)]", `[["shop"], ["shop"], [null]]`},
		{"[to_string(name), to_string(~7200000~), to_string(none), to_string(['&'])]", `["shop", "7200000", "null", "[\"\\u0026\"]"]`},
		{"map(&to_number(@), ['2.5', zero, name, ports, 'inf', 'NaN'])", `[2.5, 0, null, null, null, null]`},
		{"[to_boolean('True'), to_boolean('FALSE')]", `[true, false]`},
		{"to_boolean('1')", fails},
	})
}

func TestNumberFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[abs(~-1.5~), ceil(~1.2~), floor(~-1.2~)]", `[1.5, 2, -2]`},
		{"abs('1')", fails},
		{"[round(~0.125~, ~2~), round(~-0.5~, ~0~)]", `[0.13, -1]`},
		{"round(~1~, ~-2~)", fails},
		{"round(~1~, ~400~)", fails},
		{"[avg(~[1, 2]~), avg(~[]~)]", `[1.5, null]`},
		{"avg([name])", fails},
	})
}

func TestArithmeticFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[add(~0.5~, ~2~), add('2Gi', '256Mi'), add('10m', '5m'), add('2h', '10s'), add('0', '1Ki')]", `[2.5, "2304Mi", "15m", "2h0m10s", "1Ki"]`},
		{"add('2h', '10m')", fails},
		{"add(none, ~1~)", fails},
		{"add(~1e308~, ~1e308~)", fails},
		{"add('2000000h', '2000000h')", fails},
		{"[subtract(~2~, ~5~), subtract('1', '250m'), subtract('0', '1Ki'), subtract('1h', '1s')]", `[-3, "750m", "-1Ki", "59m59s"]`},
		{"subtract('5', ~1~)", fails},
		{"[sum(ports[].port), sum(['1Mi', '1Mi', '2Mi']), sum(['20s', '40s']), sum([name])]", `[9613, "4Mi", "1m0s", "shop"]`},
		{"sum([zero, none])", fails},
		{"sum(ports[?gone])", fails},
		{"[multiply(~4~, ~2.5~), multiply('1Gi', ~1.5~), multiply(~3~, '200m'), multiply('1h', ~0.25~)]", `[10, "1536Mi", "600m", "15m0s"]`},
		{"multiply('2s', '2s')", fails},
		{"multiply('1h', ~1e30~)", fails},
		{"[divide(~1~, ~4~), divide('1Mi', '512Ki'), divide('30s', '1h'), divide('1h', ~3~)]", `[0.25, 2, 0.008333333333333333, "20m0s"]`},
		{"[divide('10', ~4~), divide('10000m', ~4~), divide('10', ~0.3~)]", `["2", "2500m", "33300m"]`},
		{"divide(~4~, '2')", fails},
		{"divide('1Gi', '0')", fails},
		{"divide('1Gi', zero)", fails},
		{"divide('1h', '0s')", fails},
		{"[modulo(~-9~, ~4~), modulo('5Mi', '2Mi'), modulo('1h', '7s')]", `[-1, "1Mi", "2s"]`},
		{"modulo('1500m', '1')", fails},
		{"modulo(~1~, ~0.5~)", fails},
		{"modulo('1h', '0s')", fails},
		{"modulo('4', ~2~)", fails},
	})
}

func TestEncodingFunctions(t *testing.T) {
	check(t, shop, []row{
		{"[base64_encode(name), base64_decode('c2hvcA==')]", `["c2hvcA==", "shop"]`},
		{"base64_decode('c2hvcA')", fails},
		{"base64_encode(base64_decode('//4='))", `"//4="`},
		{"{text: [base64_decode('//4=')]}", `{"text": ["\ufffd\ufffd"]}`},
		{"md5('a')", `"0cc175b9c0f1b6a831c399e269772661"`},
		{"sha1('a')", `"86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"`},
		{"sha256('a')", `"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"`},
	})
}

func TestFormatFunctions(t *testing.T) {
	check(t, shop, []row{
		{`parse_json('{"n": [1e2]}')`, `{"n": [100]}`},
		{"parse_json('[1] 2')", fails},
		{"parse_yaml('{on: off, 7: 0x10, 1.5: 2024-05-01, big: 18446744073709551615}')", `{"true": false, "7": 16, "1.5": "2024-05-01", "big": 18446744073709551615}`},
		{"parse_yaml('[&base {a: 1}, {<<: *base, b: [2]}]')", `[{"a": 1}, {"a": 1, "b": [2]}]`},
		{"parse_yaml('first\n---\nsecond')", `"first"`},
		{`parse_yaml('{1: a, "1": b}')`, fails},
		{"parse_yaml('{null: a}')", fails},
		{"parse_yaml('[.inf]')", fails},
		{"parse_yaml('&self [*self]')", fails},
		{"[semver_compare('3.4.0', '<2.0.0 || 3.x'), semver_compare('2.0.0', '<2.0.0'), semver_compare('v9.0.0', '0.0.0')]", `[true, false, true]`},
		{"semver_compare('1.0.0', 'latest')", fails},
		{"semver_compare('3.0.0', '1.0.0 || || 2.0.0')", fails},
		{`[path_canonicalize('/var//run/../log/'), path_canonicalize(''), path_canonicalize('a\..\b')]`, `["/var/log", "", "a\\..\\b"]`},
		{"image_normalize('team/shop')", `"docker.io/team/shop:latest"`},
		{"image_normalize('shop:')", fails},
		{"map(&is_external_url(@), ['http://203.0.113.9', 'http://[2001:db8::1]:80'])", `[true, true]`},
		{"map(&is_external_url(@), ['http://127.0.0.1', 'http://[::1]', 'http://[::ffff:192.168.0.1]'])", `[false, false, false]`},
		{"is_external_url('/only/a/path')", fails},
	})
}

var timeRows = []row{
	{"time_since('', '2024-05-01T00:00:00Z', '2024-05-01T03:00:30+01:00')", `"2h0m30s"`},
	{"time_since('15:04', '10:00', '09:15')", `"-45m0s"`},
	{"time_since('15:04', '10:00', 'noon')", fails},
	{"time_diff('2024-02-28T00:00:00Z', '2024-03-01T00:00:00Z')", `"48h0m0s"`},
	{"time_add('2024-01-15T12:00:00-05:00', '4320h')", `"2024-07-13T12:00:00-05:00"`},
	{"time_add('2024-01-15', '1h')", fails},
	{"time_parse('02.01.2006', '01.05.2024')", `"2024-05-01T00:00:00Z"`},
	{"time_parse('2006-01-02 15:04 MST', '2024-01-15 12:00 EST')", `"2024-01-15T12:00:00Z"`},
	{"time_parse('1', '86400')", `"1970-01-02T00:00:00Z"`},
	{"time_parse('1', 'today')", fails},
	{"time_utc('2024-05-01T22:00:00-05:00')", `"2024-05-02T03:00:00Z"`},
	{"time_truncate('2024-05-01T22:59:59+01:00', '1h')", `"2024-05-01T22:00:00+01:00"`},
	{"time_to_cron('2024-05-05T08:09:10+09:00')", `"9 8 5 5 0"`},
	{"[time_before(early, late), time_before(late, late), time_after(late, early), time_after(late, late)]", `[true, false, true, false]`},
	{"[time_between('2024-06-01T00:00:00Z', early, late), time_between(late, early, late)]", `[true, false]`},
}

func TestTimeFunctionsInAnyLocalZone(t *testing.T) {
	local := time.Local
	t.Cleanup(func() { time.Local = local })
	for _, zone := range []*time.Location{time.UTC, time.FixedZone("EST", -5*60*60)} {
		time.Local = zone
		check(t, `{"early": "2024-01-01T00:00:00Z", "late": "2025-01-01T00:00:00Z"}`, timeRows)
	}
}

func TestParseImage(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	for ref, want := range map[string][]string{
		"redis":                        {"docker.io", "redis", "redis", "latest", "", "docker.io/redis:latest", "docker.io/redis:latest"},
		"redis:7":                      {"docker.io", "redis", "redis", "7", "", "docker.io/redis:7", "docker.io/redis:7"},
		"localhost/shop":               {"localhost", "shop", "shop", "latest", "", "localhost/shop:latest", "localhost/shop:latest"},
		"hub:5000/team/shop:2":         {"hub:5000", "team/shop", "shop", "2", "", "hub:5000/team/shop:2", "hub:5000/team/shop:2"},
		"hub.example/shop@" + digest:   {"hub.example", "shop", "shop", "", digest, "hub.example/shop@" + digest, "hub.example/shop:"},
		"hub.example/shop:2@" + digest: {"hub.example", "shop", "shop", "2", digest, "hub.example/shop@" + digest, "hub.example/shop:2"},
	} {
		got, err := ParseImage(ref)
		require.NoError(t, err, ref)
		for i, key := range []string{"registry", "path", "name", "tag", "digest", "reference", "referenceWithTag"} {
			if want[i] == "" {
				assert.NotContains(t, got, key, ref)
			} else {
				assert.Equal(t, want[i], got[key], ref)
			}
		}
	}
	for _, ref := range []string{"", "Shop", "shop@sha256:abc", "${IMAGE}"} {
		_, err := ParseImage(ref)
		assert.Error(t, err, ref)
	}
}
