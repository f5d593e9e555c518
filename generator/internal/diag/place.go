package diag

import (
	"fmt"
	"strconv"
)

// Place is what a diagnostic is about. Any part may be empty.
type Place struct {
	File   string
	Line   int
	Object ObjectRef
	// Field is a path such as spec.rules[0].name.
	Field string
}

// ObjectRef names an object. Line and Index say where it starts in its file,
// and so tell two of one name apart.
type ObjectRef struct {
	APIVersion, Kind, Namespace, Name string
	Line, Index                       int
}

// InFile returns the place of a line in a file. The line may be 0.
func InFile(name string, line int) Place { return Place{File: name, Line: line} }

// InField returns the place of a field whose object the caller will add.
func InField(field string) Place { return Place{Field: field} }

// HasObject reports whether the place lies in an object.
func (p Place) HasObject() bool { return p.Object != ObjectRef{} }

// WholeObject returns the place of the object that p lies in.
func (p Place) WholeObject() Place { return Place{File: p.File, Line: p.Object.Line, Object: p.Object} }

// Location spells the file and the line: app/job.yaml:7.
func (p Place) Location() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// String spells the object as Job/shop/migrate, and is "" if there is none.
func (r ObjectRef) String() string {
	switch {
	case r == ObjectRef{}:
		return ""
	case r.Namespace == "":
		return r.Kind + "/" + r.Name
	}
	return r.Kind + "/" + r.Namespace + "/" + r.Name
}

// Errorf returns an error at the place, with the text as its cause.
func (p Place) Errorf(format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Place: p, Cause: fmt.Sprintf(format, args...), format: format}
}

// Warnf returns a warning at the place.
func (p Place) Warnf(code Code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Code: code, Topic: topicOf[code], Place: p, Cause: fmt.Sprintf(format, args...), format: format}
}

// Infof returns a note of something that the run did.
func (p Place) Infof(format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Info, Place: p, Cause: fmt.Sprintf(format, args...), format: format}
}
