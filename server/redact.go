package server

import (
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// isCost picks out costs by name, so that a new field is hidden without anyone having to remember it.
func isCost(field protoreflect.FieldDescriptor) bool {
	name := string(field.Name())
	return name == "rate" || strings.Contains(name, "cost") || strings.HasSuffix(name, "value")
}

// costlyFields caches, by message type, the fields that are costs or lead to one.
var costlyFields sync.Map

func costly(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	if known, found := costlyFields.Load(message); found {
		return known.([]protoreflect.FieldDescriptor)
	}
	var fields []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		nested := field.Message()
		if isCost(field) || nested != nil && !field.IsMap() && nested.ParentFile().Package() == message.ParentFile().Package() && len(costly(nested)) > 0 {
			fields = append(fields, field)
		}
	}
	costlyFields.Store(message, fields)
	return fields
}

// redact removes the costs from an answer, unless the caller may see them.
func redact(who caller, answer any) {
	if message, ok := answer.(proto.Message); ok && !who.seesCosts() {
		clearCosts(message.ProtoReflect())
	}
}

func clearCosts(message protoreflect.Message) {
	for _, field := range costly(message.Descriptor()) {
		switch {
		case !message.Has(field):
		case isCost(field):
			message.Clear(field)
		case field.IsList():
			list := message.Get(field).List()
			for i := range list.Len() {
				clearCosts(list.Get(i).Message())
			}
		default:
			clearCosts(message.Get(field).Message())
		}
	}
}
