package provider

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A table is a zip archive of the types of one provider, so `unzip -p` prints it. Each member is a
// page of lines "KEY RECORD", sorted by key and named after its first key. Neighbours compress well
// together, and finding a type inflates only its page. The comment is tableFormat and the provider's version.
type table struct{ pages []*zip.File }

const (
	tableFormat = "provider-facts/1 "
	// pageSize is the size at which a page is closed, before compression.
	pageSize = 32 << 10
)

var errNoSuchType = errors.New("no such type")

// EncodeTable returns the stored form of the types of one release of a provider.
// Equal input gives equal bytes.
func EncodeTable(version string, schemas map[Key]*Schema) ([]byte, error) {
	var encoded bytes.Buffer
	archive := zip.NewWriter(&encoded)
	if err := archive.SetComment(tableFormat + version); err != nil {
		return nil, err
	}
	var page io.Writer
	used := pageSize
	byText := func(a, b Key) int { return cmp.Compare(a.String(), b.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(schemas), byText) {
		record, err := encodeRecord(schemas[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		if used+len(record) > pageSize {
			if page, err = archive.Create(key.String()); err != nil {
				return nil, err
			}
			used = 0
		}
		written, err := fmt.Fprintf(page, "%s %s\n", key, record)
		if err != nil {
			return nil, err
		}
		used += written
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return encoded.Bytes(), nil
}

func openTable(data io.ReaderAt, size int64) (*table, error) {
	archive, err := zip.NewReader(data, size)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(archive.Comment, tableFormat) {
		return nil, fmt.Errorf("unsupported table format %q", archive.Comment)
	}
	return &table{archive.File}, nil
}

// record returns the stored form of a type.
func (t *table) record(key Key) ([]byte, error) {
	index, found := slices.BinarySearchFunc(t.pages, key.String(), func(page *zip.File, name string) int {
		return cmp.Compare(page.Name, name)
	})
	if !found {
		index--
	}
	if index < 0 {
		return nil, errNoSuchType
	}
	page, err := t.pages[index].Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = page.Close() }()

	prefix := []byte(key.String() + " ")
	lines := bufio.NewScanner(page)
	lines.Buffer(nil, int(t.pages[index].UncompressedSize64)+1)
	for lines.Scan() {
		if record, ok := bytes.CutPrefix(lines.Bytes(), prefix); ok {
			return record, nil
		}
	}
	return nil, cmp.Or(lines.Err(), errNoSuchType)
}

// DecodeTable returns every type of a table that EncodeTable made.
func DecodeTable(encoded []byte) (map[Key]*Schema, error) {
	t, err := openTable(bytes.NewReader(encoded), int64(len(encoded)))
	if err != nil {
		return nil, err
	}
	schemas := map[Key]*Schema{}
	for _, page := range t.pages {
		content, err := inflate(page)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(content) {
			key, record, _ := bytes.Cut(line, []byte(" "))
			if schemas[ParseKey(string(key))], err = decodeRecord(record); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return schemas, nil
}

func inflate(page *zip.File) ([]byte, error) {
	reader, err := page.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	return io.ReadAll(reader)
}
