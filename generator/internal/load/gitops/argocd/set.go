package argocd

import (
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func (s *server) followSet(*object.Object) []*gitops.App { return nil }
