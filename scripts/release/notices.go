package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^((un)?licen[sc]e|copying|notice|patents)([-.](txt|md|mit|apache|bsd))?$`)

// notices joins the licences of Go and of the modules in a binary, which ask to be passed on with it.
func notices(modules []*debug.Module) ([]byte, error) {
	names, list := []string{"Go"}, []string{"list", "-m", "-f", "{{.Dir}}"}
	for _, module := range modules {
		names, list = append(names, module.Path+" "+module.Version), append(list, module.Path)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	listed, err := exec.Command("go", list...).Output()
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for i, folder := range slices.Collect(strings.Lines(string(root) + string(listed))) {
		if err := addNotices(&all, names[i], strings.TrimSpace(folder)); err != nil {
			return nil, err
		}
	}
	return all.Bytes(), nil
}

func addNotices(all *bytes.Buffer, name, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !noticeName.MatchString(e.Name()) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no licence in %s; find out its terms before releasing", name, folder)
	}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(all, "==== %s: %s ====\n\n%s\n\n", name, entry.Name(), bytes.TrimSpace(text))
	}
	return nil
}
