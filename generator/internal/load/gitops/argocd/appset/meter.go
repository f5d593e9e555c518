package appset

import (
	"reflect"
	"strconv"
	"text/template"
	"text/template/parse"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// The functions that meter adds calls of.
const (
	stepFunction  = "_step"
	printFunction = "_print"
)

// limited returns functions that charge the budget for what they take and give.
// They panic past a limit, which text/template turns into an error.
func (b *budget) limited(functions template.FuncMap) template.FuncMap {
	must := func(err *diag.Diagnostic) {
		if err != nil {
			// A row may now contain itself, so no template may run again.
			b.spent = maxWork
			panic(err)
		}
	}
	functions[printFunction] = func(value any) any { return value }
	for name, function := range functions {
		original := reflect.ValueOf(function)
		call := original.Call
		if original.Type().IsVariadic() {
			call = original.CallSlice
		}
		functions[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			for _, arg := range args {
				must(b.chargeFor(arg))
			}
			bound := foreseen(name, args)
			if bound > maxValue {
				panic(errTooLarge)
			}
			must(b.charge(callCost + int(bound)))
			results := call(args)
			must(b.chargeFor(results[0]))
			return results
		}).Interface()
	}
	functions[stepFunction] = func(size int) string {
		must(b.charge(stepCost + size*valueCost))
		return ""
	}
	return functions
}

// meter makes a parsed template charge for each turn of a loop, each call of a
// definition and each value that it prints. text/template has no limits of its own.
func meter(t *template.Template) {
	for _, definition := range t.Templates() {
		if definition.Tree != nil {
			meterBody(definition.Root)
		}
	}
}

func meterBody(body *parse.ListNode) {
	size := len(body.String())
	meterList(body)
	step := command(stepFunction, &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(size), Text: strconv.Itoa(size)})
	action := &parse.ActionNode{NodeType: parse.NodeAction, Pipe: &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{step}}}
	body.Nodes = append([]parse.Node{action}, body.Nodes...)
}

func meterList(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, command(printFunction))
			}
		case *parse.IfNode:
			meterList(node.List)
			meterList(node.ElseList)
		case *parse.WithNode:
			meterList(node.List)
			meterList(node.ElseList)
		case *parse.RangeNode:
			meterBody(node.List)
			meterList(node.ElseList)
		}
	}
}

func command(function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, args...)}
}
