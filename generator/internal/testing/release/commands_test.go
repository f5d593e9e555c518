package release_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

type command = func(ts *testscript.TestScript, negated bool, args []string)

// commands returns what the scripts may call beside testscript's own. Most print
// the part of a result that is pinned, for cmp to compare or record.
func commands() map[string]command {
	return map[string]command{
		"exits":   takes(2, exits),
		"pack":    takes(1, pack),
		"unpack":  takes(2, unpack),
		"names":   takes(0, names),
		"items":   takes(0, items),
		"pinned":  takes(1, pinned),
		"replace": takes(3, replace),
	}
}

func takes(least int, run func(*testscript.TestScript, []string)) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("needs %d arguments, and takes no !", least)
		}
		run(ts, args)
	}
}

// exits CODE PROGRAM [ARG...] runs a program and checks its exit code.
func exits(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// pack DIR prints every file of a folder, each under a line with its path.
func pack(ts *testscript.TestScript, args []string) {
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(args[0])), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Fprintf(ts.Stdout(), "==> %s\n%s", path, ts.ReadFile(filepath.Join(args[0], path)))
		}
		return err
	}))
}

// unpack FILE DIR makes a folder hold just the files that pack printed.
func unpack(ts *testscript.TestScript, args []string) {
	ts.Check(os.RemoveAll(ts.MkAbs(args[1])))
	for _, file := range regexp.MustCompile(`(?m)^==> `).Split(ts.ReadFile(args[0]), -1)[1:] {
		path, text, _ := strings.Cut(file, "\n")
		path = ts.MkAbs(filepath.Join(args[1], path))
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(text), 0o666))
	}
}

// replace FILE OLD NEW edits a file, as its user would.
func replace(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

// names [KIND...] prints a line for each object in the last output, or for those of some kinds.
func names(ts *testscript.TestScript, kinds []string) {
	objects, err := (&kio.ByteReader{Reader: strings.NewReader(ts.ReadFile("stdout"))}).Read()
	ts.Check(err)
	out := ts.Stdout()
	for _, o := range objects {
		if len(kinds) == 0 || slices.Contains(kinds, o.GetKind()) {
			fmt.Fprintf(out, "%s %s/%s\n", o.GetKind(), o.GetNamespace(), o.GetName())
		}
	}
}

// items prints the ResourceList in the last output less its results, which are prose.
func items(ts *testscript.TestScript, _ []string) {
	list := ts.ReadFile("stdout")
	fmt.Fprint(ts.Stdout(), regexp.MustCompile(`(?m)^results:.*\n(?:[ \-].*\n|\n)*`).ReplaceAllString(list, ""))
}

// pinned FILE prints the JSON in the last output with its prose masked, and less
// the fields and messages that FILE lacks, which a later version may have added.
func pinned(ts *testscript.TestScript, args []string) {
	var got, want any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	if !*record {
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &want))
	}
	text, err := json.MarshalIndent(narrow("", got, want), "", " ")
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%s\n", text)
}

// narrow returns as much of the value of a key as want has, or all if want is nil.
func narrow(key string, got, want any) any {
	switch got := got.(type) {
	case string:
		if got != "" && slices.Contains([]string{"text", "reason", "leftOut", "unnamed"}, key) {
			return "(prose)"
		}
	case map[string]any:
		wanted, _ := want.(map[string]any)
		kept := map[string]any{}
		for field, value := range got {
			if part, known := wanted[field]; known || wanted == nil {
				kept[field] = narrow(field, value, part)
			}
		}
		return kept
	case []any:
		wanted, known := want.([]any)
		if known && (key == "messages" || key == "reasons") {
			return found(got, wanted)
		}
		kept := make([]any, len(got))
		for i, item := range got {
			var part any
			if i < len(wanted) {
				part = wanted[i]
			}
			kept[i] = narrow("", item, part)
		}
		return kept
	}
	return got
}

// found returns the wanted messages that are among those got, in any order.
func found(got, wanted []any) []any {
	kept, left := []any{}, slices.Clone(got)
	for _, want := range wanted {
		if i := slices.IndexFunc(left, func(message any) bool { return reflect.DeepEqual(narrow("", message, want), want) }); i >= 0 {
			kept, left = append(kept, want), slices.Delete(left, i, i+1)
		}
	}
	return kept
}
