package main

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const maxPageSize = 1000

// page is the answer of a list call. Its first field holds the rows.
type page interface {
	proto.Message
	GetNextPageToken() string
}

func rowsField(p page) protoreflect.FieldDescriptor {
	return p.ProtoReflect().Descriptor().Fields().Get(0)
}

// rows yields every row of a list, and reads each page into current when it is needed. An error is the last yield.
func (c reading) rows(ctx context.Context, path string, request proto.Message, current page, pageSize int32) iter.Seq2[protoreflect.Message, error] {
	return func(yield func(protoreflect.Message, error) bool) {
		query := queryOf(request)
		query.Set("page_size", strconv.Itoa(int(min(pageSize, maxPageSize))))
		for more := true; more; more = current.GetNextPageToken() != "" {
			if err := c.ask(ctx, http.MethodGet, path, query, nil, current); err != nil {
				yield(nil, err)
				return
			}
			rows := current.ProtoReflect().Get(rowsField(current)).List()
			for i := range rows.Len() {
				if !yield(rows.Get(i).Message(), nil) {
					return
				}
			}
			query.Set("page_token", current.GetNextPageToken())
		}
	}
}

// rowPrinter prints a list as it arrives.
type rowPrinter interface {
	add(protoreflect.Message) error
	// flush prints what has been added, when more may come much later.
	flush() error
	end() error
}

func (c client) rowPrinter(t terminal, kind protoreflect.MessageDescriptor) rowPrinter {
	if c.JSON {
		return &jsonArray{out: t.out}
	}
	return newTable(t.out, kind)
}

// listing is the flags of a command that prints a list.
type listing struct {
	reading
	Limit int32 `placeholder:"N" help:"Stop after this many. By default, all are listed."`
}

func (c listing) list(ctx context.Context, t terminal, path string, request proto.Message, current page) error {
	if c.Limit < 0 {
		return errors.New("--limit cannot be negative")
	}
	pageSize := int32(maxPageSize)
	if c.Limit > 0 {
		pageSize = c.Limit
	}
	printer, printed := c.rowPrinter(t, rowsField(current).Message()), int32(0)
	for row, err := range c.rows(ctx, path, request, current, pageSize) {
		if err == nil {
			err = printer.add(row)
		}
		if err != nil {
			return err
		}
		if printed++; printed == c.Limit {
			break
		}
	}
	return printer.end()
}
