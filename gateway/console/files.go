package console

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"time"

	"google.golang.org/grpc"
)

const (
	// maxUploadBytes is the largest file that the API takes, and room for the rest of its form.
	maxUploadBytes  = 257 << 20
	uploadInMemory  = 4 << 20
	uploadTimeout   = 15 * time.Minute
	uploadPartBytes = 256 << 10
)

// outcome answers a form that has sent a file.
type outcome struct {
	Problem *problem
	Blocks  []block
	// Fields join the form, to be sent with the file next time.
	Fields []field
	// Apply offers to do what was previewed, and Finished says that it has been done.
	Apply, Finished bool
}

// Mapped says whether the operator has used any of the fields.
func (o outcome) Mapped() bool {
	return slices.ContainsFunc(o.Fields, func(f field) bool {
		return f.Type != "hidden" && f.Value != "" || f.Type == "checkboxes" && f.Options[0].Checked
	})
}

func file(label phrase) field { return field{Name: "file", Label: label, Type: "file", Required: true} }

func encodingChoice(name string) field {
	return choice(name, "Encoding", "",
		option{Value: "utf-8", Text: "UTF-8"}, option{Value: "gb18030", Text: "GBK / GB18030"}, option{Value: "big5", Text: "Big5"},
		option{Value: "shift_jis", Text: "Shift JIS"}, option{Value: "windows-1252", Text: "Windows-1252"}, option{Value: "utf-16le", Text: "UTF-16"},
	).or("Default")
}

func (v *visit) warnings(all []string) []fact {
	return each(all, func(w string) fact { return fact{"Warning", cell{Text: v.reword(w), Tone: warning}} })
}

// withFile serves a form that holds a file.
func withFile(handle func(v *visit, content io.Reader, name string)) func(*visit) {
	return func(v *visit) {
		control := http.NewResponseController(v.w)
		_ = control.SetReadDeadline(time.Now().Add(uploadTimeout))
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxUploadBytes)
		if v.r.ParseMultipartForm(uploadInMemory) != nil {
			v.refuse(v.invalid("The file is larger than 256 MiB, or did not arrive whole."))
			return
		}
		defer func() { _ = v.r.MultipartForm.RemoveAll() }()
		_ = control.SetReadDeadline(time.Time{})
		content, header, err := v.r.FormFile("file")
		if err != nil {
			v.refuse(v.invalid("Choose a file first."))
			return
		}
		defer func() { _ = content.Close() }()
		handle(v, content, header.Filename)
	}
}

// send sends a first message, then a file in parts. If the stream has ended, receiving from it tells why.
func send[Q any](to func(*Q) error, first *Q, content io.Reader, wrap func([]byte) *Q) error {
	for err := to(first); err == nil; {
		part := make([]byte, uploadPartBytes)
		size, readErr := content.Read(part)
		if size == 0 && errors.Is(readErr, io.EOF) {
			return nil
		} else if size == 0 && readErr != nil {
			return readErr
		}
		err = to(wrap(part[:size]))
	}
	return nil
}

// download answers with the file that a stream brings.
func download[A any](v *visit, stream grpc.ServerStreamingClient[A], err error, open func(*A) (name string, content []byte)) {
	var part *A
	if err == nil {
		part, err = stream.Recv()
	}
	if v.err = err; err != nil {
		v.render(page{})
		return
	}
	name, _ := open(part)
	v.w.Header().Set("Content-Type", "application/octet-stream")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	for ; err == nil; part, err = stream.Recv() {
		_, content := open(part)
		_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(transferTimeout))
		if _, err := v.w.Write(content); err != nil {
			return
		}
	}
	if !errors.Is(err, io.EOF) {
		// Only a broken connection tells the browser that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}
