package release_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/pregen-dev/pregen/generator"
)

// These compile only while the types are exactly the release's.
var (
	_ func() int                                          = generator.Main
	_ func(generator.Config) fn.ResourceListProcessorFunc = generator.Processor
)

// configs has the ways in which a program may have written a Config.
func configs() map[string]generator.Config {
	keyed := generator.Config{
		DefaultNamespace: "shop",
		IgnoreNamespaces: []string{"lab"},
		AssumeNamespaces: []string{"blog", "lab"},
		DropPolicies:     true,
		Strict:           true,
		Allow:            []string{"ttl"},
		OutputDir:        "made",
		Sources:          []string{"sources.yaml"},
		Policies:         []string{"platform"},
		Triggers:         []string{"triggers.yaml"},
		Context:          []string{"context.yaml"},
		Jobs:             generator.JobsConfig{Kinds: []string{"batch/Job"}, All: true, HashSecrets: true, KeepOld: true, Salt: "one"},
	}
	// A field that is added, moved or retyped would break an unkeyed literal.
	// These types have the same fields, and go vet lets local ones go without keys.
	type (
		config generator.Config
		jobs   generator.JobsConfig
	)
	unkeyed := generator.Config(config{
		"shop", []string{"lab"}, []string{"blog", "lab"}, true, false, []string{"ttl"}, "made",
		[]string{"sources.yaml"}, []string{"platform"}, []string{"triggers.yaml"}, []string{"context.yaml"},
		generator.JobsConfig(jobs{[]string{"batch/Job"}, true, false, true, "one"}),
	})
	return map[string]generator.Config{
		"zero":     {},
		"keyed":    keyed,
		"unkeyed":  unkeyed,
		"policies": {Policies: []string{"platform"}, Jobs: generator.JobsConfig{Salt: "base"}},
		"invalid":  {OutputDir: ".."},
	}
}

// program is a user's own function, written against the release.
func program() int {
	var err error
	switch os.Args[1] {
	case "main":
		os.Args = os.Args[1:]
		return generator.Main()
	case "json":
		err = printConfigs()
	default:
		err = process(configs()[os.Args[1]])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// printConfigs prints each Config as JSON, after a round trip.
func printConfigs() error {
	text, err := json.Marshal(configs())
	if err != nil {
		return err
	}
	var read map[string]generator.Config
	if err := json.Unmarshal(text, &read); err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", " ")
	return encoder.Encode(read)
}

// process runs pregen after a function of its own, and prints what a caller can see of that.
func process(base generator.Config) error {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	list, err := fn.ParseResourceList(input)
	if err != nil {
		return err
	}
	own := fn.GeneralResult("set an image", fn.Info)
	setImage := func(list *fn.ResourceList) (bool, error) {
		list.Results = append(list.Results, own)
		containers := list.Items[0].GetMap("spec").GetMap("template").GetMap("spec").GetSlice("containers")
		return true, containers[0].SetNestedString("migrate:2", "image")
	}
	passed, err := fn.ChainFunctions(setImage, generator.Processor(base)).Process(list)
	fmt.Printf("# passed: %t, error: %v, results' exit code: %d, own result kept: %t\n", passed, err, list.Results.ExitCode(), list.Results[0] == own)
	for _, item := range list.Items {
		fmt.Print("---\n", item)
	}
	return nil
}
