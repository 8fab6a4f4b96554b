package fetch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	getter "github.com/hashicorp/go-getter/v2"
)

// archiveFormats gives go-getter's name for each format, by the bytes that start a file of it.
var archiveFormats = map[string]string{"PK": "zip", "\x1f\x8b": "tar.gz", "\xfd7zXZ": "tar.xz", "BZ": "tar.bz2"}

// getArchive downloads an archive whose address does not tell its format, and unpacks it into dir.
func getArchive(ctx context.Context, transport http.RoundTripper, from location, scratch, dir string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.URL, nil)
	if err != nil {
		return err
	}
	response, err := newClient(authorized{sizeLimit{transport}, request.URL, from.token}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server of its archive answered %s", response.Status)
	}
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(8) // an error shows again in the copy
	start = bytes.Clone(start)
	file, err := os.Create(filepath.Join(scratch, "archive"))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, body)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	for magic, format := range archiveFormats {
		if bytes.HasPrefix(start, []byte(magic)) {
			return getter.LimitedDecompressors(maxFiles, maxUnpackedSize)[format].Decompress(dir, file.Name(), true, 0)
		}
	}
	return errors.New("the registry's download is not a zip or compressed tar archive")
}
