package cli_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const password = "open-sesame"

func secretWith(value string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: shop}\nstringData:\n  password: " + value + "\n"
}

func assertNoPassword(t *testing.T, text string) {
	t.Helper()
	assert.NotContains(t, strings.ToLower(text), "sesame")
	assert.NotContains(t, text, base64.RawStdEncoding.EncodeToString([]byte(password)))
}

func TestErrorsHoldNoSecret(t *testing.T) {
	t.Parallel()
	const decoded = "base64_decode(request.object.data.password)"
	byVariable := func(name, value string) []string {
		return []string{secretWith(password), clusterPolicy("Secret", generateConfigMap(name, value))}
	}
	byCEL := func(expression string) []string {
		return []string{secretWith(password), generatingPolicy("secrets", strings.ReplaceAll(expression, "VALUE", "string(object.data.password)"))}
	}
	for _, c := range []struct {
		name      string
		documents []string
		// says shows that the run failed where it was meant to.
		says string
	}{
		{"a function's error", byVariable("c", "{{ time_parse('2006', "+decoded+") }}"), "time_parse"},
		{"a wrong type, of a changed value", byVariable("c", "{{ abs(to_upper("+decoded+")) }}"), "abs"},
		{"a bad pattern", byVariable("c", "{{ regex_match(join('', ['(', "+decoded+"]), 'a') }}"), "regex_match"},
		{"a refused name", byVariable("{{ to_upper("+decoded+") }}", "x"), "would refuse the name"},
		{"a value that reads as a variable", []string{secretWith(`"{{sesame}}"`), clusterPolicy("Secret", generateConfigMap("c", "is {{"+decoded+"}}"))}, "is missing"},
		{"a Secret that is looked up", []string{secretWith(password), shopNamespace, clusterPolicy("Namespace",
			"context: [{name: found, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/login, jmesPath: data.password}}], "+generateConfigMap("{{found}}", "x"))},
			"would refuse the name"},
		{"a missing key in CEL", byCEL("{'a': 'b'}[VALUE]"), "no such key"},
		{"a conversion in CEL", byCEL("string(timestamp(VALUE))"), "timestamp"},
		{"a look-up in CEL", byCEL("resource.Get('v1', 'configmaps', 'shop', VALUE).data.a"), "GeneratingPolicy/g"},
		{"a value that reads as an alias", []string{secretWith("*" + password)}, "an alias"},
		{"a value that does not fit its tag", []string{secretWith("!!int " + password)}, "does not fit its tag"},
		{"a quote that is not closed", []string{secretWith(`"` + password)}, "not valid YAML"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := folderWithDocuments(t, c.documents...)
			for _, args := range [][]string{{"render", "--check", "."}, {"explain", "."}, {"explain", "--format", "json", "."}} {
				got := pregenIn(t, dir, args...)
				assert.Contains(t, got.stdout+got.stderr, c.says, args)
				assertNoPassword(t, got.stdout+got.stderr)
			}
		})
	}
}

func TestResultsHoldNoSecret(t *testing.T) {
	t.Parallel()
	item := func(document string) string { return "- " + strings.ReplaceAll(document, "\n", "\n  ") + "\n" }
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" +
		item(secretWith(password)) + item(clusterPolicy("Secret", generateConfigMap("c", "{{ abs(request.object.data.password) }}")))
	command := commandIn("", "pregen")
	command.Stdin = strings.NewReader(list)
	got := outcomeOf(t, command)

	assert.Equal(t, 1, got.code)
	items, results, _ := strings.Cut(got.stdout, "\nresults:\n")
	assert.Contains(t, items, password)
	assert.Contains(t, results, "severity: error")
	assertNoPassword(t, results+got.stderr)
}

func TestDiffHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const value = "{{ request.object.data.password }} in postgres://app:{{ base64_decode(request.object.data.password) }}@db"
	dir := folderWith(t, map[string]string{
		"old/secret.yaml": secretWith(password),
		"new/secret.yaml": secretWith("another-sesame"),
		"app/policy.yaml": clusterPolicy("Secret", generateConfigMap("c", value)),
	})
	added := pregenIn(t, dir, "render", "--check", "app", "old")
	assert.Contains(t, added.stdout, "+  value: (hidden)\n")
	assertNoPassword(t, added.stdout+added.stderr)

	require.Zero(t, pregenIn(t, dir, "render", "--write", "app", "old").code)
	rotated := pregenIn(t, dir, "render", "--check", "app", "new")
	assert.Contains(t, rotated.stdout, "-  value: (hidden")
	assertNoPassword(t, rotated.stdout+rotated.stderr)

	deleted := pregenIn(t, dir, "render", "--check", "app")
	assert.Contains(t, deleted.stdout, "-  value: (hidden)\n")
	assertNoPassword(t, deleted.stdout+deleted.stderr)
}

func TestEarlierOutputGivesNoSecretAway(t *testing.T) {
	t.Parallel()
	const (
		lookUp = "context: [{name: s, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/login, jmesPath: base64_decode(data.password)}}], "
		head   = "generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, "
	)
	policy := func(fields string) string { return clusterPolicy("Namespace", fields) }
	plain := policy(head + "name: made, data: {data: {a: b}}}")
	inContent := policy(lookUp + head + "name: made, data: {data: {a: '{{to_upper(s)}}'}, metadata: {labels: {l: '{{to_upper(s)}}'}, annotations: {a: 'x{{s}}1'}}}}")
	inKeys := policy(lookUp + head + "name: made, data: {data: {'{{s}}': a}, metadata: {labels: {'{{s}}': a}}}}")
	inName := policy(lookUp + head + "name: 'db-{{s}}'}")
	inJob := policy(lookUp + "generate: {apiVersion: batch/v1, kind: Job, namespace: shop, name: 'db-{{s}}', " +
		"data: {metadata: {annotations: {pregen.dev/salt: '{{to_upper(s)}}'}}, spec: {ttlSecondsAfterFinished: 1}}}")
	chained := strings.Replace(clusterPolicy("ConfigMap", "skipBackgroundRequests: false, generate: {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: next, "+
		"data: {metadata: {labels: {l: '{{to_lower(request.object.data.a)}}'}}}}"), "name: p,", "name: q,", 1)
	declining := strings.Replace(chained, "generate:", "preconditions: {all: [{key: '{{request.object.data.a}}', operator: Equals, value: x}]}, generate:", 1)
	secret, rotated := secretWith(password), secretWith("other-sesame2")
	for name, c := range map[string]struct {
		policy string
		// then has the documents that stand beside the output afterwards.
		then [][]string
	}{
		"content": {inContent, [][]string{
			{inContent, rotated}, {secret}, {}, {plain, secret}, {plain, rotated}, {plain},
			{strings.Replace(plain, "name: r,", "name: renamed,", 1)}, {strings.Replace(plain, "name: made", "name: other", 1)},
		}},
		"keys":    {inKeys, [][]string{{inKeys, rotated}, {secret}, {plain, secret}}},
		"a name":  {inName, [][]string{{inName, secretWith("x")}, {inName, rotated}, {secret}, {plain, secret}}},
		"a Job":   {inJob, [][]string{{inJob, secretWith("x")}, {inJob, rotated}, {secret}}},
		"a chain": {streamOf(inContent, chained), [][]string{{inContent, chained, secretWith("x")}, {inContent, declining, secret}, {chained}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderWithDocuments(t, shopNamespace, c.policy, secret)
			check := func() {
				for _, args := range [][]string{{"render", "--check", "."}, {"explain", "."}, {"explain", "--format", "json", "."}} {
					got := pregenIn(t, dir, args...)
					assert.NotContains(t, got.stderr, "error:")
					assertNoPassword(t, got.stdout+got.stderr)
				}
			}
			check()
			require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
			check()
			for _, documents := range c.then {
				require.NoError(t, os.WriteFile(filepath.Join(dir, "all.yaml"), []byte(streamOf(append(documents, shopNamespace)...)), 0o644))
				check()
			}
		})
	}
}

func TestAnOrdinaryDiffStaysReadable(t *testing.T) {
	t.Parallel()
	dir := folderWithDocuments(t, shopNamespace, secretWith(password), clusterPolicy("Namespace", "generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: settings, "+
		"data: {metadata: {labels: {team: payments}}, data: {tier: standard, memory: 1024Mi, image: 'shop:1.2.3', secretName: tls}}}"))
	require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
	for _, edit := range [][2]string{{"standard", "XL-PLAN42"}, {"payments", "billing"}, {"1024Mi", "2Gi"}, {"1.2.3", "2"}} {
		rewrite(t, dir, edit[0], edit[1])
	}
	edited := pregenIn(t, dir, "render", "--check", ".").stdout
	assert.Contains(t, edited, "-  tier: standard\n")
	assert.NotContains(t, edited, "hidden")

	require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
	rewrite(t, dir, shopNamespace, "")
	removed := pregenIn(t, dir, "render", "--check", ".")
	assert.Contains(t, removed.stdout, "-  tier: XL-PLAN42\n")
	assert.NotContains(t, removed.stdout+removed.stderr, "hidden")
}
