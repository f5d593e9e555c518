package render_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/config"
)

func TestReferencesFollowEveryRename(t *testing.T) {
	first := succeed(t, defaults,
		job("name: late-", "args: [job, early]"),
		job("name: placeholder, generateName: early-", "image: one"),
		job("name: early-bird", "image: i"),
		workload("Deployment", "name: web", "args: [job/placeholder, job/early-bird, early], env: [{name: JOBS, value: 'late-'}]"),
		workload("Deployment", "name: web, namespace: other", "args: [job/early]"))
	second := succeed(t, defaults, strings.Replace(first.text, "image: one", "image: two", 1))
	for _, r := range []rendered{first, second} {
		late, early := r.objects[0].ID.Name, r.objects[1].ID.Name
		assert.Contains(t, r.text, "args: [job, "+early+"]")
		assert.Contains(t, r.text, "args: [job/"+early+", job/early-bird, early], env: [{name: JOBS, value: '"+late+"'}]")
		assert.Contains(t, r.text, "args: [job/early]")
	}
	assert.NotEqual(t, first.objects[0].ID, second.objects[0].ID, "the Job that waits has a new template")
}

func TestReferencesSurviveAnOverlay(t *testing.T) {
	r := succeed(t, defaults, job("name: prod-m-0123456789, annotations: {pregen.dev/generate-name: m-}", "image: i"), workload("Deployment", "name: web", "args: [job/m-0123456789]"))
	assert.Contains(t, r.text, "job/"+r.get("Job/prod-m-*").ID.Name)
}

func TestOneRenderIsEnoughForAReferenceToAGeneratedJob(t *testing.T) {
	r := succeed(t, defaults,
		clusterPolicy("p", rule("seed", "kinds: [Deployment]", aJob),
			rule("stamp", "kinds: [Deployment]", "apiVersion: v1, kind: ConfigMap, name: 'v{{request.object.metadata.resourceVersion}}'")),
		workload("Deployment", "name: web", "args: [job/seed]"))
	assert.Contains(t, r.text, "job/"+r.get("Job/*").ID.Name)
}

func TestOneRenderIsEnoughInAChain(t *testing.T) {
	r := succeed(t, defaults, namespace("a"), clusterPolicy("p", rule("seed", onNamespaces, aJob),
		rule("web", onNamespaces, "apiVersion: apps/v1, kind: Deployment, name: web, data: {spec: {template: {spec: {containers: [{args: [job/seed]}]}}}}"),
		rule("stamp", "kinds: [Deployment]", "apiVersion: v1, kind: ConfigMap, name: 'v{{request.object.metadata.resourceVersion}}'", chained)))
	assert.Len(t, r.generated(), 3)
}

func TestAGeneratedJobAnswersToItsLastName(t *testing.T) {
	long := strings.Repeat("l", 60)
	r := succeed(t, defaults, namespace("a"), workload("Deployment", "name: web, namespace: a", "args: [job/"+long+"-two]"), clusterPolicy("p",
		rule("one", onNamespaces, strings.Replace(aJob, "name: seed", "name: "+long+"-one", 1)),
		rule("two", onNamespaces, strings.Replace(aJob, "name: seed", "name: "+long+"-two", 1))))
	assert.Contains(t, r.text, "job/"+r.objects[4].ID.Name)
}

func TestNoReferenceGoesStaleInSilence(t *testing.T) {
	first := succeed(t, defaults, namespace("a"), clusterPolicy("p", rule("r", onNamespaces, aJob)), workload("Deployment", "name: web, namespace: a", "args: [job/seed-]"))
	for want, edits := range map[string][]string{
		"which is no longer generated": {"name: seed,", "name: sow,"},
		"take pregen.dev/skip off":     {"image: seed}", "image: new}", "name: web,", "name: web, annotations: {pregen.dev/skip: 'true'},"},
		"names no Job in sight":        {"args: [", "args: [job/sead-, "},
	} {
		assert.Regexp(t, want+`.*\[unclear-reference\]`, succeed(t, defaults, strings.NewReplacer(edits...).Replace(first.text)).log)
	}
}

func TestOneBaseUnderTwoPrefixes(t *testing.T) {
	render := func(contentOfB string) rendered {
		var documents []string
		for prefix, content := range map[string]string{"a-": "k: v", "b-": contentOfB} {
			metadata := func(name string) string {
				return "name: " + prefix + name + ", annotations: {internal.config.kubernetes.io/prefixes: " + prefix + ", internal.config.kubernetes.io/previousNames: " + name + "}"
			}
			documents = append(documents, configMap(metadata("s"), content), workload("Deployment", metadata("web"), "args: [job/m-]"),
				job(metadata("m-"), "envFrom: [{configMapRef: {name: s}}]"))
		}
		return succeed(t, defaults, documents...)
	}
	before, after := render("k: v"), render("k: w")
	assert.Equal(t, before.get("Job/a-*").ID, after.get("Job/a-*").ID)
	assert.NotEqual(t, before.get("Job/b-*").ID, after.get("Job/b-*").ID)
	assert.Contains(t, after.text, "job/"+after.get("Job/b-*").ID.Name)
}

// Each place either follows the Job, or stays with a warning, or stays in silence as it is no reference.
func TestWhatIsAReference(t *testing.T) {
	const follows, warns, quiet = "follows", "warns", "quiet"
	script := func(text string) string { return "command: [sh, -c, " + strconv.Quote(text) + "]" }
	for container, want := range map[string]string{
		"command: [oc, get, job, -o, name, m]":                       follows,
		"args: [job-we, m]":                                          follows,
		"command: [/bin/wait_for.sh], args: [job-wr, m]":             follows,
		"args: [--wait-for-job, m-]":                                 follows,
		"command: [runner, job, m-0123456789]":                       follows,
		script(`JOB=m-; kubectl wait "job/$JOB"`):                    follows,
		script(`echo "waiting for job m"; kubectl wait job/m`):       follows,
		"command: [runner, job, m]":                                  warns,
		"args: [--job=m]":                                            warns,
		"env: [{name: TARGET, value: job/m}]":                        warns,
		"env: [{name: AFTER, value: m-}]":                            warns,
		"args: [--after, m-0123456789]":                              warns,
		script(`for j in m- other-; do kubectl wait job/$j; done`):   warns,
		script(`kubectl get pods --field-selector metadata.name=m-`): warns,
		"command: [kubectl, logs, -f, job/m]":                        follows,
		script(`J=m; kubectl wait job/$J`):                           warns,
		script(`kubectl get pods -l 'job-name in (m)'`):              warns,
		"args: [job, $(NAME)], env: [{name: NAME, value: m}]":        warns,
		"env: [{name: JOB, value: n-}]":                              warns,
		"args: [job, gone-0123456789]":                               warns,
		script(`JOB="m-"$SHA; kubectl get job other > m # not m`):    quiet,
		"command: [python, jobs/m]":                                  quiet,
		"args: [m, up, /opt/jobs/m, cronjob/m, m-db]":                quiet,
		script(`echo "job m is done"; kubectl apply -f jobs/m`):      quiet,
		script(`tar cf m-$(date +%s).tar m-*`):                       quiet,
	} {
		web := workload("Deployment", "name: web", container)
		r := succeed(t, defaults, job("name: m-", "image: i"), web)
		got := map[[2]bool]string{{true, false}: follows, {false, true}: warns, {false, false}: quiet}[[2]bool{r.objects[1].Changed(), r.log != ""}]
		assert.Equal(t, want, got, "%s\n%s", container, r.log)
		if want == follows {
			_, rewritten, _ := strings.Cut(r.text, "Deployment")
			assert.NotRegexp(t, `\bm(-?["\],; ]|-0123456789)`, rewritten)
		}
	}
}

func TestTextElsewhereDrawsAWarning(t *testing.T) {
	named, all := job("name: m-", "image: i"), config.Config{Jobs: config.Jobs{All: true}}
	for _, c := range []struct {
		want  string
		base  config.Config
		input []string
	}{
		{`ConfigMap/s: data.sh: "m-" will not follow Job/m-;`, defaults, []string{named, configMap("name: s", "sh: 'wait m-'")}},
		{`"m" will not follow Job/m-;`, all, []string{job("name: m", "image: i"), configMap("name: s", "sh: 'kubectl wait job/m'")}},
		{`spec.steps\[0\].script: "m-" will not`, defaults, []string{named, "{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: t}, spec: {steps: [{script: 'kubectl logs job/m-'}]}}"}},
		{`metadata.annotations.after: "m-" will not`, defaults, []string{named, configMap("name: s, annotations: {after: m-}", "")}},
		{`"m-" names no Job in sight`, defaults, []string{configMap("name: s", "sh: 'kubectl wait job/m-'")}},
		{`"m-" names no Job in sight`, defaults, []string{"{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {job-name: m-}}}"}},
		{`"m" may mean Job/prod-m-; if an overlay`, defaults, []string{job("name: prod-m-", ""), workload("Deployment", "name: web", "args: [job, m]")}},
		{`"m-" is in another namespace`, defaults, []string{job("name: m-, namespace: a", ""), workload("Deployment", "name: web, namespace: b", "env: [{name: JOB, value: m-}]")}},
		{`"m-" is taken for Job/a/m-`, defaults, []string{
			job("name: m-, namespace: a", ""), job("name: m-, namespace: b", "image: i"), workload("Deployment", "name: web, namespace: a", "args: ['kubectl wait job/m- -n $NS']"),
		}},
		{`^$`, defaults, []string{job("name: m-", "env: [{name: BUCKET, value: m-}]")}},
		{`^$`, all, []string{job("name: m, labels: {app: m}", "image: i"), configMap("name: m", "sh: 'run m; see job m'")}},
		{`^$`, defaults, []string{workload("Deployment", "name: web", "args: [--prefix=m-, --job-prefix=m-, job/m]")}},
		{`^$`, defaults, []string{named, configMap("name: s, annotations: {pregen.dev/allow: unclear-reference}", "sh: 'wait m-'")}},
	} {
		assert.Regexp(t, c.want, succeed(t, c.base, c.input...).log)
	}
}

func TestWaitingForAJobThatIsDeleted(t *testing.T) {
	const argo, helm = "argocd.argoproj.io/hook: Sync", "helm.sh/hook: pre-install"
	web := workload("Deployment", "name: web", "args: [job, m-]")
	for target, want := range map[string]string{
		job("name: m-, annotations: {pregen.dev/allow: ttl}", "", "ttlSecondsAfterFinished: 0"):                `Deployment/web.* its TTL deletes.*\[deleted-job\]`,
		job("name: m-, annotations: {"+argo+", argocd.argoproj.io/hook-delete-policy: HookSucceeded}", ""):     "HookSucceeded deletes",
		job("name: m-, annotations: {"+helm+", helm.sh/hook-delete-policy: 'hook-failed,hook-succeeded'}", ""): "hook-succeeded deletes",
		job("name: m-, annotations: {"+helm+", helm.sh/hook-delete-policy: hook-failed}", ""):                  "^$",
		job("name: m-, annotations: {"+argo+"}", ""):                                                           "^$",
	} {
		assert.Regexp(t, want, succeed(t, defaults, target, web).log)
	}
}

func TestAJobThatIsRecreatedMayChange(t *testing.T) {
	for annotations, isRecreated := range map[string]bool{
		"argocd.argoproj.io/hook: Sync": true,
		"argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookSucceeded": false,
		"helm.sh/hook: post-install":                                 true,
		"helm.sh/hook-delete-policy: before-hook-creation":           false,
		"kustomize.toolkit.fluxcd.io/force: enabled":                 true,
		"argocd.argoproj.io/sync-options: 'Force=true,Replace=true'": true,
		"argocd.argoproj.io/sync-options: Replace=true":              false,
	} {
		log := succeed(t, defaults, job("name: m-", ""), job("name: fixed, annotations: {"+annotations+"}", "args: [job, m-]")).log
		assert.Equal(t, isRecreated, log == "", annotations)
	}
}

func TestNoJobWaitsForItself(t *testing.T) {
	r := succeed(t, defaults, job("name: m-", "args: [job, m]"))
	assert.Contains(t, r.text, "args: [job, m]")
	assert.Empty(t, r.log)
}
