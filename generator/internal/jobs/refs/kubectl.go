package refs

import (
	"regexp"
	"strings"
)

var (
	kubectl = regexp.MustCompile(`(?i)(?:^|[^\w-])(?:kubectl|oc)(?:\.exe|\})?$`)
	// kubectlArguments is how the arguments start for an image whose entrypoint is kubectl.
	kubectlArguments = regexp.MustCompile(`^(?:(?:-n|--namespace)[ =]\S+ )?(?:(?:wait|get|logs|describe|delete) |job/)`)
	kindOnly         = regexp.MustCompile(`^` + kindPattern + `$`)
	namespaceFlag    = regexp.MustCompile(`(?:^|\s)(?:-n|--namespace)(?:=|\s+)["']?(` + namespacePattern + `)(?:$|[\s"')])`)
)

// valueFlags are kubectl's flags that take the next word, as far as they go with Jobs.
var valueFlags = strings.Fields(`-n --namespace -o --output -l --selector -L --label-columns --field-selector -c --container -f --filename
	-k --kustomize -p --patch --type --for --timeout --request-timeout --pod-running-timeout --context --cluster --user --kubeconfig
	-s --server --token --as --as-group --certificate-authority -v --v --template --sort-by --tail --since --grace-period --from --image --raw`)

var pathFlags = []string{"-f", "--filename", "-k", "--kustomize"}

// kubectlCall is what the words so far tell of a kubectl or oc command.
type kubectlCall struct {
	// open is set while the words are its arguments.
	open bool
	// onJobs is set after the kind. takesNoJobs is set for create, which makes a new one, and cp, which takes paths.
	onJobs, takesNoJobs bool
	// depth counts open brackets, so that $(kubectl ...) ends at its own.
	depth int
}

// read takes in the next word, as it is written and without its punctuation.
func (k *kubectlCall) read(written, word string, isOption bool) {
	switch {
	case strings.ContainsAny(word, "cC") && kubectl.MatchString(word):
		*k = kubectlCall{open: true}
	case k.open:
		k.depth += strings.Count(written, "(") - strings.Count(written, ")")
		k.open = k.depth >= 0 && word != "--"
		k.onJobs = k.onJobs || (!isOption && kindOnly.MatchString(word))
		k.takesNoJobs = k.takesNoJobs || (!isOption && (word == "create" || word == "cp"))
	}
}

// namespaceIn returns the namespace that a command names, or "". A number
// after -n belongs to another program, such as watch or xargs.
func namespaceIn(command string) string {
	for _, found := range namespaceFlag.FindAllStringSubmatch(command, -1) {
		if strings.Trim(found[1], "0123456789") != "" {
			return found[1]
		}
	}
	return ""
}
