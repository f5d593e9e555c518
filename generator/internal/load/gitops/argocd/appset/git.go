package appset

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd/plain"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []pattern         `json:"directories"`
	Files           []pattern         `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

func (s *set) git(value any, field string) (rows []row, err *diag.Diagnostic) {
	var g gitGenerator
	if err := decodeInto(value, &g, field); err != nil {
		return nil, err
	}
	if err := s.CheckGit(field, g.RepoURL, g.Revision); err != nil {
		return nil, err
	}
	switch {
	case len(g.Directories) > 0:
		rows, err = s.directories(g, field+".directories")
	case len(g.Files) > 0:
		rows, err = s.files(g, field+".files")
	default:
		err = diag.InField(field).Errorf("has neither directories nor files").Curef("give it one of them")
	}
	for i := 0; err == nil && i < len(rows); i++ {
		rows[i], err = s.withValues(rows[i], g.Values, field)
	}
	return rows, err
}

func (s *set) directories(g gitGenerator, field string) (rows []row, err *diag.Diagnostic) {
	dirs, err := s.matching(g.Directories, folderGlobs, field)
	if slices.ContainsFunc(dirs, isHidden) && !s.IsEnabled("reposerver.include.hidden.directories") {
		dirs = slices.DeleteFunc(dirs, isHidden)
	}
	for _, dir := range dirs {
		rows = append(rows, s.withPath(row{}, g.PathParamPrefix, dir, ""))
	}
	return rows, err
}

func isHidden(dir string) bool { return strings.Contains("/"+dir, "/.") }

func (s *set) files(g gitGenerator, field string) (rows []row, err *diag.Diagnostic) {
	syntax := pathspecs
	if s.IsEnabled("applicationsetcontroller.enable.new.git.file.globbing") {
		syntax = fileGlobs
	}
	names, err := s.matching(g.Files, syntax, field)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		contents, err := s.readParameters(name, field)
		if err != nil {
			return nil, err
		}
		for _, content := range contents {
			params := rowOf(content)
			if !s.GoTemplate {
				params, _ = asMap(flattened(params))
			}
			rows = append(rows, s.withPath(params, g.PathParamPrefix, path.Dir(name), path.Base(name)))
		}
	}
	return rows, nil
}

// readParameters returns the one map of a file, or its list of them.
func (s *set) readParameters(name, field string) (contents []map[string]any, failed *diag.Diagnostic) {
	data, err := fs.ReadFile(s.Repository, name)
	if err != nil {
		return nil, s.Repository.Unreadable(name, err).Prefixf("%s ", name).At(diag.InField(field))
	}
	if err := s.spend(stepCost+len(data), field); err != nil {
		return nil, err
	}
	value, ok := plain.Parse(data)
	if _, isList := value.([]any); !isList {
		value = []any{value}
	}
	if !ok || decodeInto(value, &contents, "") != nil {
		return nil, diag.InField(field).Errorf("%s is no map, nor a list of maps", name).Curef("correct the file, or exclude it")
	}
	return contents, nil
}

// withPath adds to a row the parameters of a folder, and of a file in it unless that is "".
func (s *set) withPath(params row, prefix, dir, file string) row {
	parts := row{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(dir, "/")
	if s.GoTemplate {
		if parts["path"], parts["segments"] = dir, segments; prefix == "" {
			params["path"] = parts
		} else {
			params[prefix] = row{"path": parts}
		}
		return params
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	params[name] = dir
	for key, part := range parts {
		params[name+"."+key] = part
	}
	for i, segment := range segments {
		params[name+"["+strconv.Itoa(i)+"]"] = segment
	}
	return params
}
