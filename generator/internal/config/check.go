package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Check returns what is wrong with a Config's values. Each error's field is a dotted key.
func Check(c Config) diag.List {
	var errs diag.List
	if c.DefaultNamespace != "" && !isNamespaceName(c.DefaultNamespace) {
		errs.Add(diag.InField("defaultNamespace").Errorf("%q is no namespace name", c.DefaultNamespace).Curef("use lower-case letters, digits and dashes"))
	}
	for _, namespace := range c.AssumedNamespaces() {
		if !isNamespaceName(namespace.ID.Name) {
			errs.Add(diag.InField("assumeNamespaces").Errorf("%q is no namespace name", namespace.ID.Name).Curef("write NAME or NAME,label=value"))
		}
	}
	for _, code := range c.Allow {
		if !slices.Contains(diag.Codes(), code) {
			errs.Add(diag.InField("allow").Errorf("%q is no warning code", code).Suggest(code, diag.Codes()))
		}
	}
	if dir := c.Output(); !filepath.IsLocal(dir) || strings.Contains(dir, `\`) {
		errs.Add(diag.InField("outputDir").Errorf("%q is not inside the package", c.OutputDir).Curef("write a relative path with slashes, such as generated"))
	} else if dir != "." && strings.Contains(path.Join("/", dir), "/.") {
		errs.Add(diag.InField("outputDir").Errorf("%q is a dot-folder, which the next render would not read", c.OutputDir).Curef("choose another name"))
	}
	for _, kind := range c.Jobs.Kinds {
		if _, valid := parseKind(kind); !valid {
			errs.Add(diag.InField("jobs.kinds").Errorf("%q is no kind", kind).Curef("write group/Kind, such as batch/Job or argoproj.io/Workflow"))
		}
	}
	return errs
}

func isNamespaceName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
