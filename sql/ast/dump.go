package ast

import (
	"fmt"
	"reflect"
	"strings"
)

// Dump returns the structure of a tree as indented lines, one for each node or field that is set.
// Two trees are equal exactly when their dumps are.
func Dump(n Node) []string {
	var d dumper
	d.value(0, "", reflect.ValueOf(n))
	return d.lines
}

type dumper struct{ lines []string }

func (d *dumper) line(depth int, label, text string) {
	d.lines = append(d.lines, strings.Repeat(" ", depth)+label+text)
}

func (d *dumper) value(depth int, label string, v reflect.Value) {
	switch leaf := v.Interface().(type) {
	case *Literal, *NumberArray:
		d.line(depth, label, "Literal "+Format(leaf.(Node)))
		return
	case *Ident:
		d.line(depth, label, "Identifier "+Format(leaf))
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		d.value(depth, label, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			d.value(depth, label, v.Index(i))
		}
	case reflect.Struct:
		d.line(depth, label, v.Type().Name())
		for field, value := range v.Fields() {
			if !value.IsZero() && field.Name != "DataOffset" {
				d.value(depth+1, field.Name+": ", value)
			}
		}
	default:
		d.line(depth, label, fmt.Sprint(v.Interface()))
	}
}
