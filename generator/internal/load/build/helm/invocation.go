package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

const templateTimeout = time.Minute

// invocation is all that helm template is given for a release.
type invocation struct {
	release Release
	chart   *chart
	inputs  []input
	// files has the paths in the repository of the inputs that Release.Values does not name.
	files []string
}

// input is a file that a flag names.
type input struct {
	file
	// flag lacks only the file's name, and label is how messages spell the file.
	flag, label string
}

const valuesFlag = "--values="

func newInvocation(r *build.Repository, release Release, top *chart) (*invocation, diag.List) {
	call := &invocation{release: release, chart: top.clone()}
	var errs diag.List
	var own map[string]any
	replacing := release.ReplaceValues
	for _, values := range release.Values {
		data, label, failed := call.readValues(r, values)
		// Flux makes the files the chart's values.yaml, and lays other values over that: there, a null removes a key.
		replacing = replacing && (values.File != "" || values.InChart != "")
		switch {
		case failed != nil:
			errs.Add(failed)
		case replacing:
			var parsed map[string]any
			if err := yaml.Unmarshal(data, &parsed); err != nil {
				errs.Add(yamlError(label, err))
			}
			own = mergeValues(own, parsed)
		default:
			call.add(valuesFlag, label, data)
		}
	}
	if release.ReplaceValues {
		data, _ := yamlv2.Marshal(own)
		call.chart.setFile(valuesFile, data)
	}
	for _, setting := range release.SetFile {
		key, name, found := cutKey(setting)
		if !found {
			errs.Add(top.place("").Errorf("a value from a file is not given as KEY=PATH").Curef("give both the key and the path"))
		} else if data, err := fs.ReadFile(r, name); err != nil {
			errs.Add(r.Unreadable(name, err))
		} else {
			call.add("--set-file="+key+"=", r.Name(name), data)
			call.files = append(call.files, path.Clean(name))
		}
	}
	return call, errs
}

func (call *invocation) add(flag, label string, data []byte) {
	call.inputs = append(call.inputs, input{file{fmt.Sprintf("input-%d.yaml", len(call.inputs)), data}, flag, label})
}

func (call *invocation) readValues(r *build.Repository, values Values) (data []byte, label string, failed *diag.Diagnostic) {
	top, name := call.chart, values.File
	switch {
	case name == "" && values.InChart == "":
		data, err := yamlv2.Marshal(values.Inline)
		if err != nil {
			return nil, "", top.place("").Errorf("the release's values are no YAML").Curef("write only maps, lists and scalars")
		}
		return data, top.label, nil
	case isURL(name) || isURL(values.InChart):
		return nil, "", top.place("").Errorf("the values file %s is a URL", redact.WithoutCredentials(name+values.InChart)).Curef("commit the file, and give its path")
	case name == "" && top.dir == "":
		data, found := top.file(path.Clean(values.InChart))
		if !found && !values.Optional {
			return nil, "", top.place(values.InChart).Errorf("is not in the chart").Curef("correct the path")
		}
		return data, top.spell(values.InChart), nil
	case name == "":
		// .helmignore does not hide a values file from helm.
		if name = path.Join(top.dir, values.InChart); r.Exists(name) {
			call.files = append(call.files, name)
		}
	}
	data, err := fs.ReadFile(r, name)
	if err != nil && (!values.Optional || !errors.Is(err, fs.ErrNotExist)) {
		return nil, "", r.Unreadable(name, err)
	}
	return data, r.Name(name), nil
}

// mergeValues lays values over others: maps merge, and all else replaces.
func mergeValues(base, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range over {
		if inner, isMap := value.(map[string]any); isMap {
			under, _ := merged[key].(map[string]any)
			value = mergeValues(under, inner)
		}
		merged[key] = value
	}
	return merged
}

// cutKey splits KEY=VALUE where helm does, so that a key cannot bring a path of its own.
func cutKey(setting string) (key, value string, found bool) {
	for i := 0; i < len(setting); i++ {
		switch setting[i] {
		case '\\':
			i++
		case '=':
			return setting[:i], setting[i+1:], i > 0
		}
	}
	return "", "", false
}

const chartArchive = "chart.tgz"

// arguments joins each text of the user's to its flag, or puts it after "--".
func (call *invocation) arguments() []string {
	release := call.release
	// A helm too old for --enable-dns would resolve names for getHostByName, and so must fail.
	args := []string{"template", "--enable-dns=false", "--namespace=" + cmp.Or(release.Namespace, "default")}
	for _, in := range call.inputs {
		args = append(args, in.flag+in.name)
	}
	each := func(flag string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				args = append(args, flag+"="+text)
			}
		}
	}
	each("--set", release.Set...)
	each("--set-string", release.SetString...)
	each("--api-versions", release.APIVersions...)
	each("--kube-version", release.KubeVersion)
	if release.IncludeCRDs {
		args = append(args, "--include-crds")
	}
	if release.SkipTests {
		args = append(args, "--skip-tests")
	}
	return append(args, "--", cmp.Or(release.Name, "release-name"), "./"+chartArchive)
}

// run returns what helm template prints.
func (call *invocation) run() ([]byte, *diag.Diagnostic) {
	packed, err := call.chart.pack()
	if about, is := errors.AsType[*diag.Diagnostic](err); is {
		return nil, about
	} else if err != nil {
		return nil, call.chart.place("").Errorf("cannot be packed: %v", err).Curef("check the names of its files")
	}
	files := slices.Grow([]file{{chartArchive, packed}}, len(call.inputs))
	for _, in := range call.inputs {
		files = append(files, in.file)
	}
	output, message, failed := process{args: call.arguments(), files: files, timeout: templateTimeout}.run()
	switch {
	case failed != nil:
		return nil, failed.At(call.chart.place(""))
	case message != "":
		return nil, call.explain(message)
	}
	return output, nil
}
