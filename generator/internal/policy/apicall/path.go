// Package apicall answers requests to the Kubernetes API from a run's objects.
package apicall

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Path is a parsed API path. Name is "" for a collection.
type Path struct {
	Group, Version, Namespace, Plural, Name string

	labels labels.Selector
	fields fields.Selector
	limit  int
}

// Parse reads a raw API path with its query. Its errors never quote the path,
// which a rule may have computed from a Secret.
func Parse(urlPath string) (Path, error) {
	route, query, _ := strings.Cut(strings.TrimSpace(urlPath), "?")
	route, err := url.PathUnescape(route)
	if err != nil {
		return Path{}, diag.Errorf("the path has a broken %% escape").Curef("write %% as %%25")
	}
	path, err := parseRoute(strings.Split(strings.Trim(route, "/"), "/"))
	if err != nil {
		return Path{}, err
	}
	return path, path.parseQuery(query)
}

func parseRoute(parts []string) (Path, error) {
	var p Path
	switch {
	case slices.Contains(parts, ""):
		return p, diag.Errorf("the path has an empty part").Curef("check the variables in it")
	case parts[0] == "api" && len(parts) > 2:
		p.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		p.Group, p.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return p, &OfflineError{"a path that leads to no objects"}
	}
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		p.Namespace, parts = parts[1], parts[2:]
	}
	if len(parts) > 2 {
		return p, &OfflineError{"a subresource"}
	}
	p.Plural = parts[0]
	if len(parts) == 2 {
		p.Name = parts[1]
	}
	return p, nil
}

func (p *Path) parseQuery(text string) error {
	query, err := url.ParseQuery(text)
	if err != nil {
		return diag.Errorf("the query cannot be read").Curef("write it as key=value&key=value")
	}
	if p.labels, err = labels.Parse(query.Get("labelSelector")); err != nil {
		return diag.Errorf("the labelSelector is not valid").Curef("write it as kubectl's --selector takes it")
	}
	if p.fields, err = fields.ParseSelector(query.Get("fieldSelector")); err != nil {
		return diag.Errorf("the fieldSelector is not valid").Curef("write it as field=value or field!=value")
	}
	if limit := query.Get("limit"); limit != "" {
		if p.limit, err = strconv.Atoi(limit); err != nil {
			return diag.Errorf("the limit is no whole number").Curef("correct it")
		}
	}
	return nil
}
