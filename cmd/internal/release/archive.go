package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// writeArchive writes files to stem.zip for Windows or stem.tar.gz otherwise, and returns the path.
func (t target) writeArchive(files fs.FS, stem string) (string, error) {
	name, write := stem+".tar.gz", writeTar
	if t.os == "windows" {
		name, write = stem+".zip", writeZip
	}
	out, err := os.Create(name)
	if err != nil {
		return "", err
	}
	return name, errors.Join(write(out, files), out.Close())
}

func writeZip(out io.Writer, files fs.FS) error {
	archive := zip.NewWriter(out)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// writeTar avoids AddFS, which records the build user and copies file modes that Windows file systems lack.
func writeTar(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, readErr := fs.ReadFile(files, name)
		info, statErr := entry.Info()
		if err := errors.Join(readErr, statErr); err != nil {
			return err
		}
		header := &tar.Header{Name: name, Size: int64(len(data)), Mode: 0o644, ModTime: info.ModTime()}
		if path.Base(name) == "handoff" {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err = archive.Write(data)
		return err
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

// target is a GOOS and GOARCH pair.
type target struct{ os, arch string }

func parseTargets(list string) ([]target, error) {
	var targets []target
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(strings.Split(allTargets, ","), name) {
			return nil, fmt.Errorf("the target %q is not one of %s", name, allTargets)
		}
		os, arch, _ := strings.Cut(name, "/")
		targets = append(targets, target{os, arch})
	}
	return targets, nil
}

func (t target) executableName() string {
	if t.os == "windows" {
		return "handoff.exe"
	}
	return "handoff"
}

// vsixPlatform returns the VS Code name of t, such as win32-x64.
func (t target) vsixPlatform() string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(t.os + "-" + t.arch)
}
