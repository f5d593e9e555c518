package generator_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/pregen-dev/pregen/generator"
)

// A function that sets an image, and then lets pregen name the Job. Its main
// would pass the same processor to fn.AsMain.
func ExampleProcessor() {
	setImage := func(rl *fn.ResourceList) (bool, error) {
		containers := rl.Items[0].GetMap("spec").GetMap("template").GetMap("spec").GetSlice("containers")
		return true, containers[0].SetNestedString("migrate:2", "image")
	}
	processor := fn.ChainFunctions(setImage, generator.Processor(generator.Config{}))

	output, err := fn.Run(processor, []byte(`
apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: batch/v1
  kind: Job
  metadata:
    generateName: migrate-
  spec:
    template:
      spec:
        containers:
        - name: main
          image: migrate:1
`))
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(string(output))
	// Output:
	// apiVersion: config.kubernetes.io/v1
	// kind: ResourceList
	// items:
	// - apiVersion: batch/v1
	//   kind: Job
	//   metadata:
	//     name: migrate-fd53a36826
	//     annotations:
	//       pregen.dev/generate-name: migrate-
	//   spec:
	//     template:
	//       spec:
	//         containers:
	//         - name: main
	//           image: migrate:2
}

const namespace = `
apiVersion: v1
kind: Namespace
metadata:
  name: shop
`

const app = namespace + `---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: migrate-
  namespace: shop
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      containers:
      - name: main
        image: migrate:2
`

const policy = `
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: defaults
spec:
  rules:
  - name: deployer
    match:
      any:
      - resources:
          kinds: [Namespace]
    generate:
      apiVersion: v1
      kind: ServiceAccount
      name: deployer
      namespace: "{{ request.object.metadata.name }}"
      data:
        automountServiceAccountToken: false
`

// Render an app with the platform's policies. os.DirFS would read them from a folder.
func ExampleRender() {
	objects, err := kio.FromBytes([]byte(app))
	if err != nil {
		log.Fatal(err)
	}
	files := fstest.MapFS{"platform/policy.yaml": {Data: []byte(policy)}}

	result, err := generator.Render(objects, generator.Config{Policies: []string{"platform"}}, files)
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range result.Objects {
		fmt.Println(object.GetKind(), object.GetName())
	}
	for _, d := range result.Diagnostics {
		fmt.Println(d.Severity, d.Code, "at", d.Field)
	}
	// Output:
	// Namespace shop
	// Job migrate-fd53a36826
	// ServiceAccount deployer
	// warning ttl at spec.ttlSecondsAfterFinished
}

// Render in a pipeline. With a kio.LocalPackageReadWriter at both ends, it would render a folder in place.
func ExampleFilter() {
	err := kio.Pipeline{
		Inputs: []kio.Reader{&kio.ByteReader{Reader: strings.NewReader(policy + "---" + namespace)}},
		Filters: []kio.Filter{generator.Filter{
			Config: generator.Config{DropPolicies: true},
			Report: func(d generator.Diagnostic) { log.Printf("%s: %v", d.Severity, d) },
		}},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: os.Stdout}},
	}.Execute()
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: v1
	// kind: Namespace
	// metadata:
	//   name: shop
	// ---
	// apiVersion: v1
	// kind: ServiceAccount
	// metadata:
	//   name: deployer
	//   namespace: shop
	//   labels:
	//     pregen.dev/generated: "true"
	//   annotations:
	//     pregen.dev/rule: ClusterPolicy/defaults/deployer
	//     pregen.dev/trigger: Namespace/shop
	// automountServiceAccountToken: false
}
