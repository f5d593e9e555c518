package argocd

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/build/helm"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd/plain"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// helm builds a chart, of this repository or a remote one. The options may be nil.
func (s *source) helm(options *helmOptions) build.Result {
	options = cmp.Or(options, &helmOptions{})
	release := helm.Release{
		Chart:       s.chart(),
		Name:        cmp.Or(options.ReleaseName, s.app.name),
		Namespace:   cmp.Or(options.Namespace, s.app.Destination.Namespace),
		Values:      append(s.valueFiles(options), s.inlineValues(options)...),
		IncludeCRDs: !options.SkipCrds,
		SkipTests:   options.SkipTests,
		KubeVersion: options.KubeVersion,
		APIVersions: options.APIVersions,
	}
	s.setParameters(&release, options)
	if len(s.errs) > 0 {
		return build.Result{}
	}
	result := helm.Template(s.app.repository, release)
	if release.Chart.URL != "" {
		// A remote chart has no file, so what is said of it leads to the source that names it.
		result.Errors = lists.Map(result.Errors, func(d *diag.Diagnostic) *diag.Diagnostic {
			if d.Place.Line > 0 || !strings.Contains(d.Place.File, "://") {
				return d
			}
			return d.Prefixf("%s ", d.Place.File).At(s.at(""))
		})
	}
	return result
}

// isRemoteChart is true for an OCI artifact too, if its root is built as a chart.
func (s *source) isRemoteChart() bool {
	return s.Chart != "" ||
		(strings.HasPrefix(s.RepoURL, "oci://") && s.dir() == "." && s.fields["helm"] != nil && !s.app.view.IsThisRepository(s.RepoURL))
}

func (s *source) chart() helm.Chart {
	switch {
	case !s.isRemoteChart():
		return helm.Chart{Path: s.dir()}
	case strings.HasPrefix(s.RepoURL, "oci://") && (s.Chart == "" || path.Base(s.RepoURL) == s.Chart):
		// With this scheme, the address is the chart's own.
		return helm.Chart{URL: s.RepoURL, Version: s.TargetRevision}
	case !strings.Contains(s.RepoURL, "://"):
		return helm.Chart{URL: "oci://" + s.RepoURL, Name: s.Chart, Version: s.TargetRevision}
	}
	return helm.Chart{URL: s.RepoURL, Name: s.Chart, Version: s.TargetRevision}
}

func (s *source) inlineValues(options *helmOptions) []helm.Values {
	values, ok := object.Map(object.AsApplied(options.ValuesObject)), true
	if options.ValuesObject == nil {
		values, ok = plain.ParseMap([]byte(options.Values))
	}
	if !ok {
		s.errs.Add(s.at("helm.values").Errorf("is no YAML map").Curef("write it as a values file is written"))
	}
	if len(values) == 0 {
		return nil
	}
	return []helm.Values{{Inline: values}}
}

// valueFiles returns each file once. One that is named keeps its own position, though a glob matches it too.
func (s *source) valueFiles(options *helmOptions) (files []helm.Values) {
	r := s.app.repository
	fieldOf := func(i int) string { return "helm.valueFiles[" + strconv.Itoa(i) + "]" }
	named := make([]helm.Values, len(options.ValueFiles))
	for i, text := range options.ValueFiles {
		named[i] = s.resolveFile(fieldOf(i), text)
	}
	among := func(list []helm.Values, name string) bool {
		return slices.ContainsFunc(list, func(v helm.Values) bool { return v.File == name })
	}
	for i, file := range named {
		switch {
		case file.InChart != "":
			file.Optional = options.IgnoreMissingValueFiles
			files = append(files, file)
		case file.File == "", among(files, file.File):
		case strings.ContainsAny(file.File, "*?["):
			matches, _ := doublestar.Glob(r, file.File, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
			if len(matches) == 0 && !options.IgnoreMissingValueFiles {
				s.errs.Add(s.at(fieldOf(i)).Errorf("%s matches no file", file.File).Curef("correct it, or set ignoreMissingValueFiles"))
			}
			for _, match := range matches {
				if !among(named, match) && !among(files, match) && !r.IsOutput(match) {
					files = append(files, helm.Values{File: match})
				}
			}
		default:
			if _, err := r.Stat(file.File); err == nil {
				files = append(files, file)
			} else if !options.IgnoreMissingValueFiles || !errors.Is(err, fs.ErrNotExist) {
				s.errs.Add(s.unreadable(fieldOf(i), file.File, err))
			}
		}
	}
	return files
}

// resolveFile returns the file that a field names. After an error it is the zero value.
func (s *source) resolveFile(field, text string) helm.Values {
	first, rest, _ := strings.Cut(text, "/")
	if i := slices.IndexFunc(s.app.sources, func(other *source) bool { return other.Ref != "" && "$"+other.Ref == first }); i >= 0 {
		ref := s.app.sources[i]
		if !s.app.view.IsThisRepository(ref.RepoURL) {
			s.errs.Add(otherRepository(ref.at("repoURL"), ref.RepoURL))
			return helm.Values{}
		}
		s.warnings = append(s.warnings, checkRevision(ref.at("targetRevision"), ref.TargetRevision)...)
		return helm.Values{File: path.Join(".", s.expand(field, rest))}
	}
	switch name := s.expand(field, text); {
	case strings.Contains(name, "://"):
		s.errs.Add(s.at(field).Errorf("is a URL, which pregen does not fetch").Curef("commit the file to this repository, and name it there"))
		return helm.Values{}
	case s.isRemoteChart():
		return helm.Values{InChart: path.Join(".", name)}
	case path.IsAbs(name):
		return helm.Values{File: path.Join(".", name)}
	default:
		return helm.Values{File: path.Join(s.dir(), name)}
	}
}

// setParameters gives a release its --set flags. Of two with one name, the last counts.
func (s *source) setParameters(release *helm.Release, options *helmOptions) {
	for i, p := range options.Parameters {
		flag := p.Name + "=" + escapeCommas(s.expand("helm.parameters["+strconv.Itoa(i)+"]", p.Value))
		if p.ForceString {
			release.SetString = append(release.SetString, flag)
		} else {
			release.Set = append(release.Set, flag)
		}
	}
	for i, p := range options.FileParameters {
		field := "helm.fileParameters[" + strconv.Itoa(i) + "]"
		file := s.resolveFile(field, p.Path)
		if file.InChart != "" {
			s.errs.Add(s.at(field).Errorf("names a file inside a remote chart").Curef("take the file from this repository, through a source with ref"))
		}
		release.SetFile = append(release.SetFile, p.Name+"="+file.File)
	}
}

// escapeCommas keeps Helm from splitting a value, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}
