package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"time"
)

// archiveTime is fixed so that the same source gives the same archive.
var archiveTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// writeArchive writes the files in the platform's usual format, to base plus that format's
// extension, and returns that path.
func writeArchive(base string, target platform, files []file) (string, error) {
	path, write := base+".tar.gz", writeTarGzip
	if target.os == "windows" {
		path, write = base+".zip", writeZip
	}
	var content bytes.Buffer
	if err := write(&content, files); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content.Bytes(), 0o644)
}

func writeTarGzip(out io.Writer, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: archiveTime}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: archiveTime}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
