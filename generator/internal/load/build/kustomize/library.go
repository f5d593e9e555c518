package kustomize

import (
	"fmt"
	"io"
	"log"
	"os"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// The library's OpenAPI schema is global. Builds share the built-in one, and a
// build that brings its own runs alone.
var (
	schemaLock sync.RWMutex
	// schemaLoaded says that the built-in one is complete. The library would load it when it is first needed, while others read it.
	schemaLoaded bool
)

// WithSchema runs work that uses the library's built-in OpenAPI schema, as
// strategic merge patches and resource IDs do. It must not call Build.
func WithSchema(work func()) {
	schemaLock.RLock()
	for !schemaLoaded {
		schemaLock.RUnlock()
		alone(func() {
			if !schemaLoaded {
				openapi.Schema()
				schemaLoaded = true
			}
		})
		schemaLock.RLock()
	}
	defer schemaLock.RUnlock()
	work()
}

func alone(work func()) {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	// Each copy in a JSON patch can double an object.
	jsonpatch.AccumulatedCopySizeLimit = 4 << 20
	work()
}

func withOwnSchema(work func()) {
	alone(func() {
		schemaLoaded = false
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		work()
	})
}

// silence counts the builds that need the library kept from stderr.
var silence struct {
	sync.Mutex
	builds int
	stderr *os.File
	log    io.Writer
}

// quietly runs work with os.Stderr and the standard logger set aside. The library
// has no other switch for its warnings, and vars has no spelling that draws none.
// pregen's own messages go to the file that it was started with.
func quietly(work func()) {
	silence.Lock()
	if silence.builds++; silence.builds == 1 {
		silence.stderr, silence.log = os.Stderr, log.Writer()
		os.Stderr = nullDevice()
		log.SetOutput(io.Discard)
	}
	silence.Unlock()
	defer func() {
		silence.Lock()
		defer silence.Unlock()
		if silence.builds--; silence.builds == 0 {
			os.Stderr = silence.stderr
			log.SetOutput(silence.log)
		}
	}()
	work()
}

// nullDevice is nil if it cannot be opened, and writes to that fail harmlessly.
var nullDevice = sync.OnceValue(func() *os.File {
	file, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	return file
})

// run has the library build the entry of a folder.
func (p *plan) run(top *folder, name string) (objects []*object.Object, err error) {
	// The plan has applied the load restrictions, to the real paths.
	options := &krusty.Options{Reorder: krusty.ReorderOptionUnspecified, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	if p.hasFunctions {
		options.PluginConfig = types.MakePluginConfig(types.PluginRestrictionsNone, types.BploUseStaticallyLinked)
		options.PluginConfig.FnpLoadingOptions.EnableExec = true
	}
	work := func() {
		defer func() {
			if recovered := recover(); recovered != nil {
				objects, err = nil, fmt.Errorf("kustomize crashed: %v", recovered)
			}
		}()
		built, failure := krusty.MakeKustomizer(options).Run(&fileSystem{plan: p}, "/"+name)
		if err = failure; err == nil {
			objects, err = p.collect(top, built.Resources())
		}
	}
	if loud := work; p.hasDeprecated {
		work = func() { quietly(loud) }
	}
	switch {
	case p.hasSchema:
		withOwnSchema(work)
	case p.hasFunctions:
		// A function inherits os.Stderr, which another build must not change meanwhile.
		alone(work)
	default:
		WithSchema(work)
	}
	return objects, err
}
