package lsp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
)

const (
	maxHeaderLine = 4096
	// maxMessageSize leaves room for the schemas of the largest providers.
	maxMessageSize = 64 << 20
)

// contentLength is not anchored at the start: after a frame of unknown or wrong length, the next
// header follows the remains of that frame on the same line.
var contentLength = regexp.MustCompile(`(?i)content-length:[ \t]*(\S*)[ \t]*$`)

// frameReader splits a stream into messages. The library's own framer would allocate up to 1 GiB
// on a header's word, and gives up at the first bad one.
type frameReader struct {
	in    *bufio.Reader
	limit int64
}

func newFrameReader(in io.Reader) *frameReader {
	return &frameReader{in: bufio.NewReaderSize(in, 64<<10), limit: maxMessageSize}
}

// read returns the next message. After a *jsonrpc2.Error or an *oversizedMessage the caller can read on.
func (r *frameReader) read() ([]byte, error) {
	size, err := r.readHeader()
	if err != nil {
		return nil, err
	}
	if size > r.limit {
		return nil, r.skip(size)
	}
	// The buffer grows with the bytes that arrive, not with the size that is announced.
	body := bytes.NewBuffer(make([]byte, 0, min(size, 1<<20)+bytes.MinRead))
	if _, err := io.CopyN(body, r.in, size); err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

// oversizedMessage is the error for a message that was skipped. Its id is zero unless it came before the params.
type oversizedMessage struct {
	size, limit int64
	id          jsonrpc2.ID
}

func (m *oversizedMessage) Error() string {
	return fmt.Sprintf("a message of %d bytes is over the limit of %d MiB", m.size, m.limit>>20)
}

func (r *frameReader) skip(size int64) error {
	skipped := &oversizedMessage{size: size, limit: r.limit}
	start, _ := r.in.Peek(maxHeaderLine) // an error shows below
	envelope, _, _ := bytes.Cut(start, []byte(`"params"`))
	message, _ := jsonrpc2.DecodeMessage(slices.Concat(envelope, []byte(`"params":{}}`)))
	if call, ok := message.(*jsonrpc2.Call); ok {
		skipped.id = call.ID()
	}
	if _, err := io.CopyN(io.Discard, r.in, size); err != nil {
		return err
	}
	return skipped
}

func (r *frameReader) readHeader() (int64, error) {
	length, started := "", false
	for {
		line, err := r.readLine()
		if err != nil {
			return 0, err
		}
		if line == "" && started {
			break
		}
		started = started || line != ""
		if match := contentLength.FindStringSubmatch(line); match != nil {
			length = match[1]
		}
	}
	size, err := strconv.ParseInt(length, 10, 64)
	if err != nil || size < 0 {
		return 0, jsonrpc2.NewError(jsonrpc2.ParseError, "the header has no valid Content-Length")
	}
	return size, nil
}

// readLine keeps only the end of an overlong line.
func (r *frameReader) readLine() (string, error) {
	var line []byte
	for {
		part, err := r.in.ReadSlice('\n')
		line = append(line, part...)
		line = line[max(0, len(line)-maxHeaderLine):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimRight(string(line), "\r\n"), err
		}
	}
}

func appendFrame(stream, body []byte) []byte {
	return append(fmt.Appendf(stream, "Content-Length: %d\r\n\r\n", len(body)), body...)
}
