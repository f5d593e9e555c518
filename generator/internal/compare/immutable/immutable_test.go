package immutable

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return object.Map(object.MapScalars(value, func(scalar any) any {
		if number, is := scalar.(float64); is {
			return object.Number(number)
		}
		return scalar
	}))
}

// testing/e2e has a case for every row.
func TestCheck(t *testing.T) {
	claim, service := object.Kind{Name: "PersistentVolumeClaim"}, object.Kind{Name: "Service"}
	size := func(text string) string { return "spec: {resources: {requests: {storage: " + text + "}}}" }
	container := func(fields string) string { return "spec: {template: {spec: {containers: [{" + fields + "}]}}}" }
	for name, c := range map[string]struct {
		kind          object.Kind
		before, after string
		want          []string
	}{
		"another group's Job":     {object.Kind{Group: "example.com", Name: "Job"}, container("image: a"), container("image: b"), nil},
		"image":                   {object.Job, container("image: a"), container("image: b"), []string{"spec.template"}},
		"defaults":                {object.Job, container("image: a"), container("image: a, imagePullPolicy: Always, env: [], tty: false"), nil},
		"quantities":              {object.Job, container("resources: {limits: {cpu: 0.5, memory: 1Gi}}"), container("resources: {limits: {cpu: 500m, memory: 1024Mi}}"), nil},
		"no quantity":             {object.Job, container("args: [1Gi]"), container("args: [1024Mi]"), []string{"spec.template"}},
		"empty argument":          {object.Job, container("args: [a]"), container("args: [a, '']"), []string{"spec.template"}},
		"label like a default":    {object.Job, "{}", "spec: {template: {metadata: {labels: {readOnly: ''}}}}", []string{"spec.template"}},
		"suspended before":        {object.Job, "spec: {suspend: true}", "spec: {template: {spec: {nodeSelector: {a: b}}}}", nil},
		"suspended after":         {object.Job, "{}", "spec: {suspend: true, template: {spec: {nodeSelector: {a: b}}}}", []string{"spec.template"}},
		"two fields":              {object.Job, "{}", "spec: {completions: 2, completionMode: Indexed}", []string{"spec.completions", "spec.completionMode"}},
		"elastic":                 {object.Job, "spec: {completionMode: Indexed}", "spec: {completionMode: Indexed, completions: 2, parallelism: 2}", nil},
		"a Pod's image":           {object.Pod, "spec: {containers: [{image: a}]}", "spec: {containers: [{image: 'a:v1'}]}", nil},
		"a Pod's new container":   {object.Pod, "spec: {containers: [{image: a}]}", "spec: {containers: [{image: a}, {image: b}]}", []string{"spec"}},
		"equal stringData":        {object.Secret, "{immutable: true, data: {a: eA==}}", "{immutable: true, type: Opaque, stringData: {a: x}}", nil},
		"other stringData":        {object.Secret, "{immutable: true, data: {a: eA==}}", "{immutable: true, stringData: {a: z}}", []string{"data"}},
		"becomes immutable":       {object.ConfigMap, "data: {a: x}", "{immutable: true, data: {a: z}}", nil},
		"stops being immutable":   {object.ConfigMap, "{immutable: true, data: {a: x}}", "data: {a: z}", []string{"data", "immutable"}},
		"shrinks":                 {claim, size("1Gi"), size("1G"), []string{"spec.resources.requests.storage"}},
		"grows":                   {claim, size("1G"), size("1Gi"), nil},
		"a variable":              {claim, size("1Gi"), size("'${SIZE}'"), nil},
		"a huge exponent":         {claim, size("1Gi"), size("'1e-999999999'"), nil},
		"becomes headless":        {service, "{}", "spec: {clusterIP: None}", []string{"spec.clusterIP"}},
		"perhaps its own address": {service, "{}", "spec: {clusterIP: 10.0.0.9}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := parse(t, c.before), parse(t, c.after)
			var paths []string
			for _, f := range Check(c.kind, before, after) {
				paths = append(paths, f.Path)
			}
			assert.Equal(t, c.want, paths)
			assert.Equal(t, parse(t, c.before), before, "objects are shared")
			assert.Equal(t, parse(t, c.after), after, "objects are shared")
		})
	}
}

func TestCheckTakesAnyShape(t *testing.T) {
	shapes := []string{
		"null", "spec: 1", "spec: [1]", "{immutable: true, data: [1], stringData: 1, binaryData: {a: {b: c}}}",
		"spec: {template: a, containers: [null, 1, [a]], initContainers: {a: b}, tolerations: [1], schedulingGates: a, csi: [a]}",
		"spec: {suspend: true, clusterIP: {a: b}, completions: [1], containers: [{imagePullPolicy: {a: b}, resources: 1}]}",
	}
	for kind := range table {
		for _, before := range shapes {
			assert.Empty(t, Check(kind, parse(t, before), parse(t, before)), "%s: %s", kind, before)
			for _, after := range shapes {
				assert.NotPanics(t, func() { Check(kind, parse(t, before), parse(t, after)) }, "%s: %s to %s", kind, before, after)
			}
		}
	}
}

func TestDefaultPullPolicy(t *testing.T) {
	for image, want := range map[string]string{
		"a": "Always", "a:latest": "Always", "example.com:5000/a": "Always", "a:latest@sha256:00": "Always",
		"a:v1": "IfNotPresent", "a@sha256:00": "IfNotPresent",
	} {
		assert.Equal(t, want, defaultPullPolicy(image), image)
	}
}
