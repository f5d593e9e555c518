package refs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/jobs/refs"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

var plurals = refs.Plurals{object.Job: "jobs"}

// show writes each mention of a Job as <namespace:name>, with a ? unless it is certain.
func show(m refs.Mention) string {
	switch {
	case m.Kind != object.Job:
		return m.Name
	case !m.Certainty.IsCertain():
		return "<" + m.Namespace + ":" + m.Name + "?>"
	}
	return "<" + m.Namespace + ":" + m.Name + ">"
}

// unmarked takes show's marks out of a text again.
func unmarked(text string) string {
	for {
		start := strings.Index(text, "<")
		if start < 0 {
			return text
		}
		end := start + strings.Index(text[start:], ">")
		_, name, _ := strings.Cut(text[start:end], ":")
		text = text[:start] + strings.TrimSuffix(name, "?") + text[end+1:]
	}
}

func container(fields map[string]any) map[string]any {
	return map[string]any{"spec": map[string]any{"containers": []any{fields}}}
}

var scripts = []string{
	// kubectl and oc
	"kubectl wait job/<:a> jobs/<:b-> job.batch/<:c.d> Job/<:e>",
	`kubectl get job <:a>; /usr/bin/oc logs job "<:b>"; "${KUBECTL}" get jobs.v1.batch <:c> <:d>`,
	"kubectl -n db wait job/<db:a> && kubectl wait job/<:a>",
	"kubectl wait \\\n  job/<db:a> \\\n  --namespace=db\nkubectl get job <:a>",
	"kubectl wait job \\\n  <:a>",
	"kubectl wait job -n db --timeout 5m --for condition=complete -o name --v=2 <db:a> --all-namespaces",
	"kubectl --context job get pod a",
	"k wait --for=condition=complete job/<:a>",
	`until [ "$(kubectl get job <:a> -o jsonpath='{.status.succeeded}')" = 1 ]; do :; done`,
	`run(["kubectl", "wait", "job/<:a>"])`,
	"watch -n 5 kubectl get job/<:a> | head -n 1",
	"kubectl -n $NS get job/<:a>; kubectl label job <:a> b=c",
	"kubectl get pods -l app=x,job-name=<:a>; wait_for.sh pod -ljob-name=<:b>",
	"kubectl apply -f jobs/a; kubectl exec web -- run jobs/<:a?>; kubectl create job <:a?> --from=cronjob/b",
	"kubectl logs -f job/<:a> -p; kubectl logs -p job/<:b>",
	"kubectl wait job/<db:a> -ndb; x=`kubectl get job <db:a> -n db`; echo -n now $(kubectl get job <:a>)",
	`[ "$(kubectl get job <x:a> -n x)" = "$(kubectl get job <y:a> -n y)" ]`,
	"kubectl get job <:a> -o yaml > b # waits for c",
	// API paths and k8s-wait-for
	"curl $API/apis/batch/v1/namespaces/db/jobs/<db:a>/status $API/namespaces/$NS/jobs/<:b>",
	"/usr/local/bin/wait_for.sh job-wr <:a>; k8s-wait-for job <:b>",
	// other words with job in them
	"runner job <:a?>; runner jobs/<:b?>; ./wait-job.sh <:c-?>",
	"wait --job <:a?> --job-name=<:b-?> --migrationJobs=<:c?>,db/<db:d?> --other e",
	`JOB=<:a-?>; export AFTER_JOB="<:b?>"`,
	"echo waiting for job <:a>.; kubectl wait job/<:a>; echo job <:b?>",
	// where a name is computed, each plain word
	`<:wait?> "<:job?>/${J:-<:a?>}" b-`,
	// no mention
	`JOB="a-"$SHA job/a-$X`,
	"python jobs/a; cd jobs/a; cronjob/a --cron-job a /opt/jobs/a ./jobs/a jobs/a/run.sh job/a_b job/a-* job/a-%d --job-prefix=a-",
}

func TestScripts(t *testing.T) {
	for _, want := range scripts {
		got := refs.Rewrite(container(map[string]any{"args": []any{unmarked(want)}}), plurals, show)
		assert.Equal(t, container(map[string]any{"args": []any{want}}), got)
	}
}

func TestPlaces(t *testing.T) {
	for _, want := range []string{
		`containers: [{command: [kubectl, get, job], args: [-o, name, "<:a>"]}]`,
		`containers: [{command: [runner], args: [job, "<:a?>", b]}, {args: [job-we, "<:a>", b]}, {args: [run, job, "<:a?>"]}]`,
		`containers: [{image: "bitnami/kubectl:1", args: [label, "job/<:a>"]}, {image: kubectl/app, args: [label, "job/<:a?>"]}]`,
		`containers: [{args: [-n, db, get, job, "<db:a>"]}, {args: ["job/<:a>"]}, {args: ["jobs/<:a?>"]}, {command: [x, "job.batch/<:a>"]}]`,
		`containers: [{args: [--job-name, "<:a?>", "", 5, "--job=<:b?>"], env: [{name: CRON_JOB, value: a-}]}]`,
		`containers: [{startupProbe: {exec: {command: [kubectl, wait, "job/<:a>"]}}}]`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [batch], resources: [jobs, cronjobs], resourceNames: ["<:a>"]}]}`,
		`initContainers: [{args: [-n, db, wait, --for=condition=complete, "job/<db:a>"]}]`,
		`containers: [{name: a, args: [a, up], env: [{name: WHAT, value: a-}]}]`,
		`containers: [{env: [{name: AFTER_JOBS, value: "<:a-?>,db:<db:b?> job/<:c?>"}]}]`,
		`metadata: {annotations: {config.kubernetes.io/depends-on: "batch/namespaces/db/Job/<db:a>, /namespaces/db/Secret/a"}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [batch], resources: [jobs, jobs/status], resourceNames: ["<:a>"]}, {apiGroups: [batch], resources: [cronjobs], resourceNames: [a]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [{apiGroups: ["*"], resources: [jobs, secrets], resourceNames: ["<*:a?>"]}]}`,
		`spec: {healthChecks: [{apiVersion: batch/v1, kind: Job, name: "<db:a>", namespace: db}, {apiVersion: apps/v1, kind: Deployment, name: a}]}`,
		`{kind: Service, spec: {selector: {job-name: "<:a>", app: a}}}`,
		`spec: {podSelector: {matchExpressions: [{key: batch.kubernetes.io/job-name, values: ["<:a>"]}, {key: app, values: [a]}]}}`,
		`ingress: [{from: [{podSelector: {matchLabels: {job-name: "<db:a>"}}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: db}}}, {podSelector: {matchLabels: {job-name: "<:a>"}}}]}]`,
		`{apiVersion: batch/v1, kind: Job, spec: {selector: {matchLabels: {job-name: "<:a>"}}, template: {metadata: {labels: {job-name: "<:a>"}}}}}`,
		`{apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {job-name: a}}, template: {metadata: {labels: {job-name: a}}}}}`,
		`data: {note: see job/a}`,
	} {
		var input, untouched, marked map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(unmarked(want)), &input))
		require.NoError(t, yaml.Unmarshal([]byte(unmarked(want)), &untouched))
		require.NoError(t, yaml.Unmarshal([]byte(want), &marked))
		assert.Equal(t, marked, refs.Rewrite(input, plurals, show), want)
		assert.Equal(t, untouched, input, "the input is immutable")
	}
}

func TestScan(t *testing.T) {
	for text, want := range map[string][]string{
		"J=a-; x ${K:-b-} 'c-0123456789'. /tmp/d-":                          {"a-", "b-", "c-0123456789", "d-"},
		"kubectl wait job/a; run job/b; run job c":                          {"a", "b"},
		"a-b --a- Xa- $a- a-$X a-* a-{{x}} a-/b a-0123456789-pod - -- a_b-": nil,
	} {
		var got []string
		refs.Scan(map[string]any{"metadata": map[string]any{"name": "own-"}, "data": map[string]any{"k": []any{text}}}, func(m refs.Mention) {
			assert.Equal(t, "data.k[0]", m.Field)
			got = append(got, m.Name)
		})
		assert.Equal(t, want, got, text)
	}
}

// FuzzRewrite holds that only names are replaced, and that a new name is found again.
func FuzzRewrite(f *testing.F) {
	for _, script := range scripts {
		f.Add(unmarked(script), "job")
	}
	f.Fuzz(func(t *testing.T, text, before string) {
		value := container(map[string]any{"args": []any{before, text}, "env": []any{map[string]any{"name": "JOBS", "value": text}}})
		require.Equal(t, value, refs.Rewrite(value, plurals, func(m refs.Mention) string { return m.Name }))

		const old, renamed = "a-", "a-0123456789"
		if strings.Contains(text+before, "0123456789") {
			t.Skip()
		}
		swap := func(from, to string) func(refs.Mention) string {
			return func(m refs.Mention) string {
				if m.Name == from {
					return to
				}
				return m.Name
			}
		}
		require.Equal(t, value, refs.Rewrite(refs.Rewrite(value, plurals, swap(old, renamed)), plurals, swap(renamed, old)))
	})
}
