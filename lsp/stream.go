package lsp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
)

// maxMessageBytes exceeds document.MaxBytes, so that an oversized document is received and gets a diagnostic.
const maxMessageBytes = 64 << 20

var errInvalidHeader = jsonrpc2.NewError(jsonrpc2.ParseError, "a message needs a Content-Length header of at most 64 MiB")

// stream responds to a malformed message with an error and continues, whereas jsonrpc2's stream closes the connection.
type stream struct {
	jsonrpc2.Stream
	in    *bufio.Reader
	onEOF func()
}

func newStream(in io.Reader, out io.Writer, onEOF func()) *stream {
	writeOnly := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(nil), out}
	return &stream{jsonrpc2.NewHeaderStream(writeOnly), bufio.NewReader(in), onEOF}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.readFrame()
		if err == nil {
			var message jsonrpc2.Message
			if message, err = jsonrpc2.DecodeMessage(body); err == nil {
				return message, int64(len(body)), nil
			}
		} else if !errors.Is(err, errInvalidHeader) {
			s.onEOF()
			return nil, 0, err
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

func (s *stream) readFrame() ([]byte, error) {
	const header = "content-length:"
	for length, lineCount := int64(-1), 0; ; lineCount++ {
		raw, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		line := strings.ToLower(strings.TrimSpace(string(raw)))
		// After an incorrect Content-Length, the next header starts in the middle of a line.
		switch index := strings.LastIndex(line, header); {
		case index >= 0:
			length, _ = strconv.ParseInt(strings.TrimSpace(line[index+len(header):]), 10, 64)
		case line != "":
		case lineCount == 0:
			lineCount--
		case length <= 0 || length > maxMessageBytes:
			return nil, errInvalidHeader
		default:
			body := make([]byte, length)
			_, err := io.ReadFull(s.in, body)
			return body, err
		}
	}
}
