package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/rulefile"
)

var languageCode = regexp.MustCompile(`^[a-z]{2,3}$`)

// IsLanguage reports whether [Load] takes a name for a language's code, and not for a path.
func IsLanguage(name string) bool { return languageCode.MatchString(name) }

// Load returns the rules that a name stands for. Two or three small letters are always a
// language, whose rules equal those of spacy.blank and are compiled once in a process. Chinese (zh) is
// cut into characters, which are not words, and Korean (ko) by the rules of spaCy's trained pipelines.
// Japanese, Thai and Vietnamese need a segmenter, and are refused.
// Anything else is a local path: of a spaCy model's folder or its file named tokenizer,
// or of a folder or file of rules as docs/rules.md describes them.
func Load(name string) (*Rules, error) {
	if IsLanguage(name) {
		return loadBuiltIn(name)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return loadPath(os.DirFS(name), ".", name)
	}
	return loadPath(os.DirFS(filepath.Dir(name)), filepath.Base(name), name)
}

// LoadFS is [Load] for a path in a file system, such as an embedded one.
func LoadFS(files fs.FS, name string) (*Rules, error) { return loadPath(files, name, name) }

func loadPath(files fs.FS, name, shown string) (*Rules, error) {
	source, language, err := readPath(files, name)
	var rules *Rules
	if err == nil {
		rules, err = compile(source, language)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	return rules, nil
}

var builtIn sync.Map // by code: a func that returns its rules

func loadBuiltIn(code string) (*Rules, error) {
	source, err := lang.Rules(code)
	if err != nil {
		return nil, err
	}
	once, _ := builtIn.LoadOrStore(code, sync.OnceValues(func() (*Rules, error) { return compile(source, code) }))
	return once.(func() (*Rules, error))()
}

const (
	savedName = "tokenizer"
	// maxFileBytes is for a file that was named by mistake. One with its vocab and vectors can be large.
	maxFileBytes = 1 << 30
	whatToGive   = "give a language's code such as de, a spaCy model's folder or its file named tokenizer, or a folder of " + rulefile.Extension + " files"
)

func readPath(files fs.FS, name string) (source *rulefile.Rules, language string, err error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; %s", cmp.Or(errors.Unwrap(err), err), whatToGive)
	case info.IsDir():
		folder, _ := fs.Sub(files, name) // the name is valid
		return readFolder(folder)
	case info.Size() > maxFileBytes:
		return nil, "", fmt.Errorf("%w; %s", rulefile.ErrNotSpaCys, whatToGive)
	}
	folder, _ := fs.Sub(files, path.Dir(name))
	if rulefile.IsNamed(path.Base(name)) {
		return readWritten(folder, path.Base(name))
	}
	return readSaved(folder, path.Base(name))
}

func readFolder(folder fs.FS) (*rulefile.Rules, string, error) {
	written := rulefile.Names(folder)
	// A model is at the top, or one down in an installed package.
	for _, pattern := range []string{savedName, "*/" + savedName} {
		switch saved, _ := fs.Glob(folder, pattern); {
		case len(written) > 0 && len(saved) > 0 && pattern == savedName:
			return nil, "", fmt.Errorf("the folder holds both spaCy's %s and %s; name one, or keep them in separate folders", savedName, written[0])
		case len(written) > 0:
			return readWritten(folder)
		case len(saved) > 1:
			return nil, "", fmt.Errorf("there are several spaCy models here (%.300s); name one", strings.Join(saved, ", "))
		case len(saved) == 1:
			return readSaved(folder, saved[0])
		}
	}
	return nil, "", cmp.Or(checkNoSegmenter(languageOf(folder, ".")), fmt.Errorf("the folder has no file named %s, and none whose name ends in %s; %s", savedName, rulefile.Extension, whatToGive))
}

func readWritten(folder fs.FS, names ...string) (*rulefile.Rules, string, error) {
	source, err := rulefile.Read(folder, lang.Rules, names...)
	if err != nil {
		return nil, "", err
	}
	return source, source.Base, nil
}

func readSaved(folder fs.FS, name string) (source *rulefile.Rules, language string, err error) {
	if path.Base(name) == savedName {
		language = languageOf(folder, path.Dir(name))
	}
	if language == lang.Chinese && cutsCharacters(folder, name) {
		source, err = lang.Rules(language)
		return source, language, err
	}
	file, err := fs.ReadFile(folder, name)
	if err == nil {
		source, err = rulefile.ReadSpaCy(file)
	}
	if errors.Is(err, rulefile.ErrNotSpaCys) {
		err = fmt.Errorf("%w; %s", err, whatToGive)
	}
	if err != nil {
		return nil, "", cmp.Or(checkNoSegmenter(language), err)
	}
	return source, language, nil
}

// cutsCharacters reports whether a Chinese model's tokenizer, which is a folder, uses no segmenter.
func cutsCharacters(folder fs.FS, name string) bool {
	var config struct{ Segmenter string }
	file, _ := fs.ReadFile(folder, path.Join(name, "cfg"))
	return json.Unmarshal(file, &config) == nil && config.Segmenter == "char"
}

// checkNoSegmenter explains why a model of some language has no rules, if the reason is a segmenter.
func checkNoSegmenter(language string) error {
	builtIn := map[string]string{lang.Chinese: "into characters", lang.Korean: "by the rules of spaCy's trained pipelines"}[language]
	if builtIn == "" {
		return lang.CheckRuleBased(language)
	}
	return fmt.Errorf("this model has no rules, since spaCy cuts %[1]s with a segmenter; %[2]s; or give the code %[1]s, which cuts %[3]s", language, lang.SegmenterRemedy, builtIn)
}

// languageOf returns what a model says its language is, or "".
func languageOf(folder fs.FS, model string) string {
	var meta struct{ Lang string }
	file, _ := fs.ReadFile(folder, path.Join(model, "meta.json"))
	_ = json.Unmarshal(file, &meta) // the tokens do not depend on it
	return meta.Lang
}
