package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// wheelPlatforms are the tags by which pip chooses a wheel. The Linux binaries are static, so they
// need neither glibc nor musl. macOS 12 is the oldest that Go's linker builds for.
var wheelPlatforms = map[string]string{
	"linux/amd64":   "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64",
	"linux/arm64":   "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64",
	"darwin/amd64":  "macosx_12_0_x86_64",
	"darwin/arm64":  "macosx_12_0_arm64",
	"windows/amd64": "win_amd64",
	"windows/arm64": "win_arm64",
}

// A wheelMaker has Hatchling make wheels, as pip would. python/build_hook.py puts the binary in them.
type wheelMaker struct{ python, clone, scratch string }

// newWheelMaker installs one version of Hatchling in the scratch folder, since a wheel's bytes depend on it.
func newWheelMaker(python, clone, scratch string) (w *wheelMaker, err error) {
	if filepath.Base(python) != python { // a path has to be good in the folder of each wheel
		if python, err = filepath.Abs(python); err != nil {
			return nil, err
		}
	}
	w = &wheelMaker{python, clone, scratch}
	requirements := filepath.Join(clone, "scripts", "release", "requirements.txt")
	if _, err := os.Stat(requirements); err != nil {
		return nil, fmt.Errorf("%w; run this from the top of the clone", err)
	}
	install := exec.Command(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target", w.tools(), "--requirement", requirements)
	if printed, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("installing Hatchling: %w\n%sname a Python that has pip with --python, or give --wheels=false", err, printed)
	}
	return w, nil
}

func (w *wheelMaker) tools() string { return filepath.Join(w.scratch, "tools") }

// make builds a wheel from a copy of the package, which has the target's notices beside its licence.
func (w *wheelMaker) make(p payload) (name string, wheel []byte, err error) {
	folder, err := os.MkdirTemp(w.scratch, "wheel-")
	if err != nil {
		return "", nil, err
	}
	files := map[string][]byte{"runpipeline": p.binary, "LICENSE": p.licence, "LICENSE-CREDITS.md": p.credits, "LICENSE-THIRD-PARTY.txt": p.thirdParty}
	for _, name := range []string{"pyproject.toml", "build_hook.py"} {
		if files[name], err = os.ReadFile(filepath.Join(w.clone, "python", name)); err != nil {
			return "", nil, err
		}
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), content, 0o666))
	}
	binary := filepath.Join(folder, "runpipeline")
	err = errors.Join(err, os.Chmod(binary, 0o755), os.CopyFS(filepath.Join(folder, "corpuspack"), os.DirFS(filepath.Join(w.clone, "python", "corpuspack"))))
	if err != nil {
		return "", nil, err
	}

	command := exec.Command(w.python, "-m", "hatchling", "build", "--target", "wheel")
	command.Dir = folder
	command.Env = append(os.Environ(), "PYTHONPATH="+w.tools(), fmt.Sprint("SOURCE_DATE_EPOCH=", p.date.Unix()),
		"CORPUSPACK_WHEEL_BINARY="+binary, "CORPUSPACK_WHEEL_PLATFORM="+wheelPlatforms[p.system+"/"+p.processor])
	if printed, err := command.CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("making the wheel: %w\n%s", err, printed)
	}
	made, _ := filepath.Glob(filepath.Join(folder, "dist", "*.whl"))
	if len(made) != 1 {
		return "", nil, fmt.Errorf("there are %d wheels in %s, and not one", len(made), folder)
	}
	wheel, err = os.ReadFile(made[0])
	return filepath.Base(made[0]), wheel, err
}
