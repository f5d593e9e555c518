package adopt_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	gojq "github.com/itchyny/gojq/cli"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain makes the test binary a jq, for machines that have only Go.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "jq" {
		os.Exit(gojq.Run())
	}
	m.Run()
}

// mockKubectl records the calls that change something, one <argument> at a time.
// It keeps a policy in the file NAMESPACE.json, or .json for one of cluster scope.
const mockKubectl = `#!/bin/sh
call=$(printf '<%s>' "$@")
namespace=
if [ "$1" = -n ]; then namespace=$2; shift 2; fi
case "$*" in
  'get updaterequests '*) if [ -e pending ]; then cat pending; rm pending; echo waited >>calls; fi; exit ;;
  get*' -o json') exec cat "./$namespace.json" ;;
  get*) exec cat "./$namespace.synchronize" ;;
esac
if [ "$1" != delete ] && [ -e read-only ]; then exit 1; fi
case "$1 $5" in
  'patch merge') printf false >"./$namespace.synchronize" ;;
  'patch json')
    policy=$(jq --argjson patch "$7" 'reduce $patch[] as $o (.; ($o.path|split("/")[1:]|map(tonumber? // .)) as $at|
      if $o.op=="add" then setpath($at; $o.value) elif $o.op=="remove" then delpaths([$at])
      elif getpath($at)==$o.value then . else error("test failed") end)' "./$namespace.json") || exit 1
    printf '%s' "$policy" >"./$namespace.json"
    call="${call%%<--type>*}JSON" ;;
esac
printf '%s\n' "$call" >>calls
`

// mockCluster is a folder in which sh finds the mock, jq and no real kubectl.
type mockCluster struct {
	t   *testing.T
	dir string
}

func newMockCluster(t *testing.T, files map[string]string) mockCluster {
	t.Helper()
	c := mockCluster{t, t.TempDir()}
	files["kubectl"], files["sleep"], files["calls"] = mockKubectl, "#!/bin/sh\n", ""
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o700))
	}
	for _, tool := range []string{"jq", "cat", "grep", "rm"} {
		path, err := exec.LookPath(tool)
		if err != nil && tool == "jq" {
			path, err = os.Executable()
		}
		require.NoError(t, err, "the printed commands need it")
		require.NoError(t, os.Symlink(path, filepath.Join(c.dir, tool)))
	}
	return c
}

func (c mockCluster) file(name string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, name))
	require.NoError(c.t, err)
	return string(text)
}

var removedLabels = regexp.MustCompile(`<app.kubernetes.io/managed-by->(<generate.kyverno.io/[a-z-]+->){14}`)

// run gives a shell all of a text, and returns the calls and the errors.
func (c mockCluster) run(text string) (calls []string, stderr string) {
	var errs strings.Builder
	shell := exec.Command("sh", "-c", text)
	shell.Dir, shell.Env, shell.Stderr = c.dir, []string{"PATH=" + c.dir}, &errs
	if err := shell.Run(); err != nil {
		require.NotEmpty(c.t, shell.ProcessState, err)
	}
	recorded := strings.ReplaceAll(removedLabels.ReplaceAllString(c.file("calls"), "LABELS"), "generate.kyverno.io/", "")
	return strings.FieldsFunc(recorded, func(r rune) bool { return r == '\n' }), errs.String()
}

const (
	ruleOne    = `{"name":"one","generate":{"synchronize":true}}`
	ruleTwo    = `{"name":"two","generate":{"synchronize":true}}`
	ruleCheck  = `{"name":"check","validate":{}}`
	patchesP   = "<patch><clusterpolicy.kyverno.io><p>JSON"
	mergePatch = `<--type><merge><-p><{"spec":{"evaluation":{"synchronize":{"enabled":false}}}}>`
)

func storedPolicy(rules ...string) string {
	return `{"spec":{"rules":[` + strings.Join(rules, ",") + `]}}`
}

func TestStepsOfClusterScope(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	got := adopt(t, []string{namespace("a"), account("a"), classic("name: p", perNamespace("one")), cel("name: p", "cfg", true)},
		[]string{live("a", "one", "p/one"), live("a", "cfg", "p")})
	calls, stderr := newMockCluster(t, map[string]string{".json": storedPolicy(ruleOne), "pending": "other p"}).run(got.stdout)
	assert.Empty(t, stderr)
	assert.Equal(t, []string{
		patchesP,
		"<patch><generatingpolicy.policies.kyverno.io><p>" + mergePatch,
		"waited",
		"<delete><clusterpolicy.kyverno.io><p>",
		"<delete><generatingpolicy.policies.kyverno.io><p>",
		"<label><configmaps><-A><-l><policy-name=p,rule-name in (one),policy-namespace=>LABELS",
		"<-n><a><label><configmaps/cfg>LABELS",
	}, calls)

	t.Run("nothing is deleted when step 1 fails", func(t *testing.T) {
		calls, stderr := newMockCluster(t, map[string]string{".json": storedPolicy(ruleOne), ".synchronize": "true", "read-only": ""}).run(got.stdout)
		assert.Empty(t, calls)
		assert.Equal(t, 2, strings.Count(stderr, "STOP"))
	})
	t.Run("or when the policies cannot be read", func(t *testing.T) {
		calls, _ := newMockCluster(t, map[string]string{"read-only": ""}).run(got.stdout)
		assert.Empty(t, calls)
	})
	t.Run("a rule that only the cluster has is spared", func(t *testing.T) {
		c := newMockCluster(t, map[string]string{".json": storedPolicy(ruleOne, ruleTwo)})
		calls, stderr := c.run(got.stdout)
		assert.NotContains(t, calls, "<delete><clusterpolicy.kyverno.io><p>")
		assert.Contains(t, stderr, "STOP: ClusterPolicy p")
		assert.JSONEq(t, storedPolicy(strings.Replace(ruleOne, "true", "false", 1), ruleTwo), c.file(".json"))
	})
}

func TestStepsOfNamespacedPolicies(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	var input, dump []string
	for _, ns := range []string{"a", "b"} {
		input = append(input, account(ns), classic("name: p, namespace: "+ns, perAccount("one", ns)))
		dump = append(dump, live(ns, "one", ns+"/p/one"))
	}
	got := adopt(t, append(input, cel("name: q, namespace: b", "cfg", true)), append(dump, live("b", "cfg", "q")))
	calls, stderr := newMockCluster(t, map[string]string{"a.json": storedPolicy(ruleOne), "b.json": storedPolicy(ruleOne)}).run(got.stdout)
	assert.Empty(t, stderr)
	assert.Equal(t, []string{
		"<-n><a><patch><policy.kyverno.io><p>JSON",
		"<-n><b><patch><policy.kyverno.io><p>JSON",
		"<-n><b><patch><namespacedgeneratingpolicy.policies.kyverno.io><q>" + mergePatch,
		"<-n><a><delete><policy.kyverno.io><p>",
		"<-n><b><delete><policy.kyverno.io><p>",
		"<-n><b><delete><namespacedgeneratingpolicy.policies.kyverno.io><q>",
		"<-n><kyverno><rollout><restart><deployment/kyverno-background-controller>",
		"<-n><kyverno><rollout><status><deployment/kyverno-background-controller>",
		"<-n><a><label><configmaps><-l><policy-name=p,rule-name in (one),policy-namespace=a>LABELS",
		"<-n><b><label><configmaps><-l><policy-name=p,rule-name in (one),policy-namespace=b>LABELS",
		"<-n><b><label><configmaps/cfg>LABELS",
	}, calls)
}

func TestStepsOfSomeRules(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	got := adopt(t, []string{namespace("a"), classic("name: p, annotations: {pregen.dev/skip: two}", validating, perNamespace("one"), perNamespace("two"))},
		[]string{live("a", "one", "p/one"), live("a", "two", "p/two")})
	stored := storedPolicy(ruleCheck, ruleOne, ruleTwo)
	c := newMockCluster(t, map[string]string{".json": stored})
	calls, stderr := c.run(got.stdout)
	assert.Empty(t, stderr)
	assert.Equal(t, []string{patchesP, patchesP, "<label><configmaps><-A><-l><policy-name=p,rule-name in (one),policy-namespace=>LABELS"}, calls)
	assert.JSONEq(t, storedPolicy(ruleCheck, ruleTwo), c.file(".json"))

	t.Run("a rule is not removed without step 1", func(t *testing.T) {
		c := newMockCluster(t, map[string]string{".json": stored})
		_, later, _ := strings.Cut(got.stdout, "\n# 3.")
		_, stderr := c.run("#" + later)
		assert.Contains(t, stderr, "STOP")
		assert.JSONEq(t, stored, c.file(".json"))
	})
}

func TestStepsRemoveRulesWhereverTheyStand(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	got := adopt(t, []string{namespace("a"), classic("name: p", perNamespace("one"), perNamespace("two"), validating)},
		[]string{live("a", "one", "p/one"), live("a", "two", "p/two")})
	const unknown = `{"name":"on-pods","validate":{}}`
	off := func(rule string) string { return strings.Replace(rule, "true", "false", 1) }
	for name, c := range map[string]struct{ before, after, stop string }{
		"as in the input":  {storedPolicy(ruleOne, ruleTwo, ruleCheck), storedPolicy(ruleCheck), ""},
		"in another order": {storedPolicy(ruleTwo, ruleCheck, ruleOne), storedPolicy(ruleCheck), ""},
		"a second time":    {storedPolicy(ruleCheck), storedPolicy(ruleCheck), ""},
		"beside a rule that might turn autogen on": {
			storedPolicy(ruleOne, ruleCheck, unknown), storedPolicy(off(ruleOne), ruleCheck, unknown), "STOP: it has rules that the input lacks",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := newMockCluster(t, map[string]string{".json": c.before})
			_, stderr := cluster.run(got.stdout)
			assert.Contains(t, stderr, c.stop)
			assert.Equal(t, c.stop == "", stderr == "", stderr)
			assert.JSONEq(t, c.after, cluster.file(".json"))
		})
	}
}

func TestStepsByName(t *testing.T) {
	long := strings.Repeat("n", 77)
	secretName := strings.NewReplacer("serviceaccounts", "secrets", "name: cfg", "name: '(( string(base64.decode(object.data.k)) ))'")
	for name, c := range map[string]struct{ input, dump, want []string }{
		"a namespaced policy of the same name is only in the cluster": {
			[]string{account("a"), cel("name: p", "cfg", true)}, []string{live("a", "cfg", "p"), live("a", "theirs", "p"), live("b", "cfg", "p")},
			[]string{"<-n><a><label><configmaps/cfg>LABELS"},
		},
		"or one of cluster scope": {
			[]string{account("a"), cel("name: p, namespace: a", "cfg", false)}, []string{live("a", "cfg", "p"), live("a", "theirs", "p")},
			[]string{"<-n><a><label><configmaps/cfg>LABELS"},
		},
		"several namespaces": {
			[]string{account("a"), account("b"), cel("name: p", "cfg", true)}, []string{live("a", "cfg", "p"), live("b", "cfg", "p")},
			[]string{"<-n><a><label><configmaps/cfg>LABELS", "<-n><b><label><configmaps/cfg>LABELS"},
		},
		"a copy has the rule of its source in its labels": {
			[]string{account("a"), cel("name: p", "cfg", true)},
			[]string{strings.Replace(live("a", "cfg", "p/of-source"), "labels: {", "labels: {generate.kyverno.io/trigger-name: app, generate.kyverno.io/source-uid: u, ", 1)},
			[]string{"<-n><a><label><configmaps/cfg>LABELS"},
		},
		"a name holds a value of a Secret": {
			[]string{document("v1", "Secret", "name: s, namespace: a", "stringData: {k: hunter22}"), secretName.Replace(cel("name: p", "cfg", true))},
			[]string{live("a", "hunter22", "p")}, []string{},
		},
		"the name of the policy fits no label": {[]string{account("a"), cel("name: "+long, "cfg", true)}, nil, []string{}},
	} {
		t.Run(name, func(t *testing.T) {
			got := adopt(t, c.input, c.dump)
			assert.NotContains(t, got.stdout, "hunter22")
			calls, stderr := newMockCluster(t, map[string]string{}).run(got.stdout)
			assert.Empty(t, stderr)
			require.GreaterOrEqual(t, len(calls), 2)
			assert.Contains(t, calls[1], "<delete>")
			assert.Equal(t, c.want, calls[2:])
		})
	}
}

func TestStepsWhereLabelsAreShared(t *testing.T) {
	got := adopt(t, []string{account("a"), cel("name: p", "goes", true), cel(`name: p, namespace: a, annotations: {pregen.dev/skip: "true"}`, "stays", true)},
		[]string{live("a", "goes", "p"), live("a", "stays", "p")})
	calls, _ := newMockCluster(t, map[string]string{}).run(got.stdout)
	require.Len(t, calls, 3)
	assert.Equal(t, "<-n><a><label><configmaps/goes>LABELS", calls[2])
}

func TestHostileNamesStayText(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	const hostile = "x'\"\\(1)\nkubectl broke out; $(kubectl out) `kubectl out` \x1b[2J\u202e\\"
	rule := generating(hostile, "Namespace", "apiVersion: v1, kind: ConfigMap, name: two, namespace: a, data: {}")
	got := adopt(t, []string{namespace("a"), classic("name: p", validating, perNamespace("one"), rule)}, []string{
		live("a", "one", "p/one", "data: {"+strings.TrimPrefix(strings.SplitN(rule, ", match", 2)[0], "{name: ")+": v}"),
		live(hostile, hostile, "p/"+hostile), live("a", "foreign", hostile),
	})
	require.Contains(t, got.stderr, "1 missing from the render, 1 extra, 1 changed")

	storedRule := `{"name":"x'\"\\(1)\nkubectl broke out; $(kubectl out) ` + "`kubectl out`" + ` \u001b[2J\u202e\\","generate":{"synchronize":true}}`
	// The second text is what a shell makes of it that takes # for a command.
	for _, text := range []string{got.stdout, regexp.MustCompile(`(?m)^#`).ReplaceAllString(got.stdout, ":")} {
		c := newMockCluster(t, map[string]string{".json": storedPolicy(ruleCheck, ruleOne, storedRule)})
		calls, stderr := c.run(text)
		assert.Empty(t, stderr)
		assert.Equal(t, []string{patchesP, patchesP, "<label><configmaps><-A><-l><policy-name=p,rule-name in (one),policy-namespace=>LABELS"}, calls)
		assert.JSONEq(t, storedPolicy(ruleCheck), c.file(".json"))
	}
}

func TestWhyARuleStaysIsText(t *testing.T) {
	rule := generating("two", "Namespace", `apiVersion: v1, kind: ConfigMap, name: two, namespace: a, data: {data: {"x'\nkubectl out; $(kubectl out)": "{{time_now()}}"}}`)
	rule = strings.Replace(rule, "generate:", "preconditions: {all: [{key: a, operator: Equals, value: b}]}, generate:", 1)
	got := adopt(t, []string{namespace("a"), classic("name: p", rule)}, []string{live("a", "two", "p/two")})
	require.Contains(t, got.stdout, "$(kubectl")
	calls, stderr := newMockCluster(t, map[string]string{}).run(regexp.MustCompile(`(?m)^#`).ReplaceAllString(got.stdout, ":"))
	assert.Empty(t, calls)
	assert.Empty(t, stderr)
}
