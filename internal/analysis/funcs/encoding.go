package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"tfknown-ls/internal/analysis/dialect"
)

func encodeBase64(s string) (string, error) {
	return base64.StdEncoding.EncodeToString([]byte(s)), nil
}

func decodeBase64(s string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return "", err
	}
	return requireUTF8(string(decoded))
}

func requireUTF8(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errors.New("the content is not valid UTF-8")
	}
	return s, nil
}

func gzipBase64(s string) (string, error) {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, s)
	// The engines' streams have the empty block that a flush writes.
	if err := errors.Join(err, writer.Flush(), writer.Close()); err != nil {
		return "", err
	}
	return encodeBase64(packed.String())
}

func gunzipBase64(s string) (string, error) {
	packed, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return "", err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxBytes+1))
	if err != nil {
		return "", err
	}
	return string(text), limitBytes(len(text))
}

func textEncodeBase64(dialect.Engine) function.Function {
	return charsetFunc(func(text string, charset encoding.Encoding) (string, error) {
		encoded, err := charset.NewEncoder().String(text)
		if err != nil {
			return "", err
		}
		return encodeBase64(encoded)
	})
}

func textDecodeBase64(dialect.Engine) function.Function {
	return charsetFunc(func(source string, charset encoding.Encoding) (string, error) {
		encoded, err := base64.StdEncoding.DecodeString(source)
		if err != nil {
			return "", err
		}
		text, err := charset.NewDecoder().String(string(encoded))
		if err != nil || strings.ContainsRune(text, utf8.RuneError) {
			return "", errors.New("the bytes are not text in that encoding")
		}
		return text, nil
	})
}

func charsetFunc(recode func(string, encoding.Encoding) (string, error)) function.Function {
	return fixed(cty.String, stringParams("source", "encoding"), func(args []cty.Value) (cty.Value, error) {
		charset, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || charset == nil {
			return cty.NilVal, function.NewArgErrorf(1, "the name of a supported IANA encoding is required")
		}
		text, err := recode(args[0].AsString(), charset)
		return stringResult(text, argumentError(0, err))
	})
}

func base64Gzip(engine dialect.Engine) function.Function {
	if newDeflate.in(engine) {
		return textFunc(func(string) (string, error) { return "", ErrOutOfSight })
	}
	return textFunc(gzipBase64)
}
