package main

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer.
type message []byte

func (m message) with(field protowire.Number, content []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), content)
}

// fields returns the content of each occurrence of a field.
func (m message) fields(field protowire.Number) []message {
	var found []message
	for len(m) > 0 {
		number, wireType, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if number == field {
			content := []byte(m[protowire.SizeTag(number):size])
			if wireType == protowire.BytesType {
				content, _ = protowire.ConsumeBytes(content)
			}
			found = append(found, content)
		}
		m = m[size:]
	}
	return found
}

func (m message) field(field protowire.Number) message {
	if found := m.fields(field); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (m message) number(field protowire.Number) uint64 {
	number, _ := protowire.ConsumeVarint(m.field(field))
	return number
}

// path reads an attribute path. It keeps the names and drops the indexes.
func (m message) path() path {
	var names []string
	for _, step := range m.fields(pathSteps) {
		if name := step.field(stepAttributeName); name != nil {
			names = append(names, string(name))
		}
	}
	return path(strings.Join(names, "."))
}
