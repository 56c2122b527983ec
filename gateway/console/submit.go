package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// submit makes the call that a form stands for. A refusal is answered with its explanation alone, which the browser
// puts into the form as it stands, so nothing that was typed is lost.
func (v *visit) submit() {
	service, name := v.r.PathValue("service"), v.r.PathValue("method")
	method, known := findMethod(service, name)
	if !known {
		v.refuse(v.refusal(codes.NotFound, "There is no such page."))
		return
	}
	request, answer := newMessage(method.Input()), newMessage(method.Output())
	err := v.fill(request, v.r.PostForm)
	if report, is := request.(*pb.ReportStockRequest); is && err == nil {
		err = v.refuseNegative(report)
	}
	if err == nil && v.r.PostForm.Has("new") {
		err = v.refuseTaken(method, request)
	}
	if err == nil && v.r.PostForm.Has("shown") {
		err = v.rebase(method, request)
	}
	if err == nil {
		err = v.conn.Invoke(v.ctx, "/"+service+"/"+name, request, answer)
	}
	if report, is := answer.(*pb.ReportResult); is && report.GetOutdated() > 0 && name == "ReportStock" {
		err = v.invalid("A later report has already counted this, so nothing was changed.")
	}
	if err != nil {
		v.refuse(err)
		return
	}
	if withSecret, has := answer.(interface{ GetSecret() string }); has {
		write(v, http.StatusOK, "secret", withSecret.GetSecret())
		return
	}
	next := v.r.PostForm.Get("next")
	if strings.HasSuffix(next, "=") {
		next += url.QueryEscape(named(answer))
	}
	v.done(next)
}

// done leads on from a form that has been applied, by default to the page that held it.
func (v *visit) done(next string) {
	if from, err := url.Parse(v.r.Header.Get("HX-Current-URL")); err == nil {
		next = cmp.Or(next, from.RequestURI())
	}
	v.setCookie(doneCookie, "1", 10*time.Second)
	v.goTo(next)
}

func newMessage(descriptor protoreflect.MessageDescriptor) proto.Message {
	// The descriptor came from the same generated code that registers the type.
	kind, _ := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	return kind.New().Interface()
}

// named is what is called by its id or, being a SKU, by its code.
func named(message proto.Message) string {
	switch m := message.(type) {
	case interface{ GetId() string }:
		return m.GetId()
	case interface{ GetSku() string }:
		return m.GetSku()
	}
	return ""
}

// refuseNegative catches a slip that the API would read as 0, as it must for the feeds of other systems.
func (v *visit) refuseNegative(report *pb.ReportStockRequest) error {
	for _, l := range report.GetLines() {
		if l.GetQuantity() < 0 {
			return v.invalidField("lines.quantity", "A count cannot be %s. Enter how many there are, or use Adjust to book a loss.", strconv.Itoa(int(l.GetQuantity())))
		}
	}
	return nil
}

// refuseTaken keeps a form that adds something from replacing what has that name, as its Put call would.
func (v *visit) refuseTaken(put protoreflect.MethodDescriptor, request proto.Message) error {
	if _, err := v.readStored(put); err == nil {
		return v.invalidField(string(put.Input().Fields().Get(0).Name()), "%q exists already. Edit that one, or choose another code.", named(request))
	}
	return nil
}

// readStored reads the resource that the form names, and that its call would change and return.
func (v *visit) readStored(change protoreflect.MethodDescriptor) (proto.Message, error) {
	service, name := string(change.Parent().FullName()), "Get"+string(change.Output().Name())
	method, known := findMethod(service, name)
	if !known {
		return nil, v.refusal(codes.NotFound, "There is no such page.")
	}
	lookup, found := newMessage(method.Input()), newMessage(method.Output())
	if err := v.fill(lookup, v.r.PostForm); err != nil {
		return nil, err
	}
	return found, v.conn.Invoke(v.ctx, "/"+service+"/"+name, lookup, found)
}

func findMethod(service, name string) (protoreflect.MethodDescriptor, bool) {
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name))
	method, known := found.(protoreflect.MethodDescriptor)
	return method, known && method.ParentFile().Package() == "entrepot.v1" && !method.IsStreamingClient() && !method.IsStreamingServer()
}
