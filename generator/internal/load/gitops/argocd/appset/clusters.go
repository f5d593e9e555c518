package appset

import (
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// SecretTypeLabel is "cluster" on the Secrets that register clusters.
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// Cluster is the cluster in hand.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
	// Unlabelled is set if nothing says which labels it has.
	Unlabelled bool
}

func (s *set) clusters(value any, field string) (rows []row, err *diag.Diagnostic) {
	var generator struct {
		Selector any               `json:"selector"`
		Values   map[string]string `json:"values"`
		FlatList bool              `json:"flatList"`
	}
	if err := decodeInto(value, &generator, field); err != nil {
		return nil, err
	}
	requirements, err := parseSelector(generator.Selector, field+".selector")
	if err != nil {
		return nil, err
	}
	cluster := s.Cluster()
	if unmet := requirements.unmet(cluster.Labels); unmet != nil {
		s.doubtLabels(unmet.Key, field+".selector")
	} else {
		params := row{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
		s.put(params, cluster.Labels, "metadata", "labels")
		s.put(params, cluster.Annotations, "metadata", "annotations")
		if params, err = s.withValues(params, generator.Values, field); err != nil {
			return nil, err
		}
		rows = []row{params}
	}
	if generator.FlatList {
		return []row{{"clusters": rows}}, nil
	}
	return rows, nil
}

// doubtLabels records that a selector has dropped a cluster whose labels are not known.
func (s *set) doubtLabels(key, field string) {
	if cluster := s.Cluster(); cluster.Unlabelled && key != SecretTypeLabel {
		s.doubts[field] = diag.InField(field).Errorf("asks for the label %s, and the cluster has none", key).
			Curef("give the cluster %s its labels in the config", cluster.Name)
	}
}
