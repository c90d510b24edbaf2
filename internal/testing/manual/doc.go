// Package manual has only tests, which keep the README and docs/ true.
//
// A plain go test checks that every relative link resolves, and that the README and the recipes
// have no code block that cannot be run. This runs those blocks:
//
//	go test -tags manual -count 1 ./internal/testing/manual
//
// It tests the working tree, with uncommitted and untracked files, and needs git, bash and pip's index.
// CORPUSPACK_PYTHON names a Python that has spaCy and gensim, so that pip need not download them.
//
// It also installs a release's wheel, and the package from a git URL, in new virtual environments.
// Each runs the main job and the Python blocks of the README, and the wheel those of docs/python.md too.
//
// The kind of a fenced block says what is done with it:
//
//	sh       Each line is a command, and must succeed. A backslash continues a line.
//	console  Likewise for each line that starts with "$ ". The lines below it are all that it prints.
//	python   A program of its own, which must succeed.
//	text     All that the python block before it prints.
//
// In what is printed, "..." stands for any text on its line, or if it is the whole line, for any number of lines.
// The commands of a page share one shell.
package manual
