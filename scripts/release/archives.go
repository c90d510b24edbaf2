package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"testing/fstest"
)

func makeArchive(p payload) (name string, archive []byte, err error) {
	program, ending, pack := "runpipeline", ".tar.gz", packTar
	if p.system == "windows" {
		program, ending, pack = "runpipeline.exe", ".zip", packZip
	}
	folder := fmt.Sprintf("runpipeline-%s-%s-%s", p.version, p.system, p.processor)
	files := fstest.MapFS{folder: {Mode: fs.ModeDir | 0o755, ModTime: p.date}}
	for name, content := range map[string][]byte{program: p.binary, "LICENSE": p.licence, "CREDITS.md": p.credits, "THIRD-PARTY.txt": p.thirdParty} {
		files[folder+"/"+name] = &fstest.MapFile{Data: content, Mode: 0o644, ModTime: p.date}
	}
	files[folder+"/"+program].Mode = 0o755
	archive, err = pack(files)
	return folder + ending, archive, err
}

func packTar(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	err := errors.Join(w.AddFS(files), w.Close(), zipped.Close())
	return archive.Bytes(), err
}

func packZip(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	err := errors.Join(w.AddFS(files), w.Close())
	return archive.Bytes(), err
}
