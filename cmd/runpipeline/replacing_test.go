//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/corpuspack/corpuspack/internal/fault"
)

var replacingSeeds = flag.Uint64("replacing-seeds", 8, "how many trees TestCommandsChangeOnlyTheirOwnFiles tries")

// A world is a working folder in which random commands run, and a model of who has written each file in it.
type world struct {
	*testing.T
	random  *rand.Rand
	writers map[string]string // the output of the command that wrote each file; a stranger's file has none
	history []string
}

// A trial is a command line, with the output and the inputs that it names.
type trial struct {
	args   []string
	output string
	inputs []string
}

var (
	trialFolders = []string{"a", "a/train", "a/dev", "b", "b/train", "c"}
	trialFiles   = []string{"all.spacy", "all.pack", "a/all.spacy", "b/part-00000000-00000.spacy", "a/codebook", "table.native", "c/vectors"}
	// ourNames are what strangers call their files.
	ourNames = []string{
		"manifest.json", "codebook", "vocabulary.jsonl", "skipped.jsonl", "part-00000000-00000.spacy", "part-00000001-00000.pack",
		"part-00000099-00000.spacy", "part-00000000-00000.vectors.npy", "part-00000000-00000.ids.jsonl", ".part-00000050-00000.record",
		".begun.json", ".replaced.json", ".lock", ".codebook.record", ".input-0", ".input-notes", ".dealt-x", ".unshuffled/notes",
		"all.ids.jsonl", "all.vectors.npy", ".all.pack.record", "strings.json", "notes.txt",
	}
)

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// existing prefers a path that is there.
func (w *world) existing(choices []string) (path string) {
	for range 5 {
		path = pick(w, choices...)
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}

func (w *world) newTrial() (c trial) {
	stored := w.existing(slices.Concat(trialFolders, trialFiles[:2]))
	switch w.random.IntN(10) {
	case 0, 1:
		c.output, c.inputs = pick(w, pick(w, trialFolders...), pick(w, trialFiles[:4]...), pick(w, trialFiles[:2]...)), []string{stored}
		c.args = []string{"merge", stored, "--output", c.output}
	case 2:
		c.output, c.inputs = pick(w, trialFiles...), []string{stored}
		c.args = []string{"vocab", stored, "--output", c.output}
		if w.random.IntN(2) == 0 {
			c.output = pick(w, "page.html", "a/page.html")
			c.args = []string{"report", stored, "--output", c.output}
		}
	case 3:
		format, table := pick(w, "native", "spacy"), w.existing([]string{"in/table.txt", "table.native"})
		c.output, c.inputs = pick(w, trialFiles...), []string{table}
		if format == "spacy" {
			c.output = pick(w, "c", "b", "vocab")
		}
		c.args = []string{"vectors", "convert", table, c.output, "--to", format}
	default:
		c.output, c.inputs = pick(w, trialFolders...), []string{pick(w, "in/x.jsonl", "in/x.jsonl", "in/y.jsonl", stored)}
		c.args = []string{"--input", c.inputs[0], "--output", c.output, "--on-error", "skip", "--shard-size", "1KB"}
		for _, option := range []string{"--holdout 0.4", "--format pack", "--shuffle", "--vectors in/table.txt", "--token-rows"} {
			if w.random.IntN(4) == 0 {
				c.args = append(c.args, strings.Fields(option)...)
			}
		}
		if w.random.IntN(5) == 0 {
			c.args = []string{"--input", c.inputs[0], "--output", c.output, "--on-error", "skip", "--append"}
			return c
		}
	}
	if w.random.IntN(3) > 0 {
		c.args = append(c.args, "--force")
	}
	return c
}

var errKilled = errors.New("killed")

// run runs a command in this process. Unless stopAt is 0, that file operation and all later ones fail, and
// the hidden files that the command then removes on its way out are put back, as a kill would leave them.
func (w *world) run(args []string, stopAt int64) (stopped bool, _ error) {
	var count atomic.Int64
	atKill := sync.OnceValue(func() tree {
		files, _ := readTree(".") // another goroutine may be renaming one
		return files
	})
	ctx := fault.With(context.Background(), func() error {
		if stopAt == 0 || count.Add(1) < stopAt {
			return nil
		}
		atKill()
		return errKilled
	})
	command := newRootCommand()
	command.SetArgs(args)
	err := command.ExecuteContext(ctx)
	stopped = stopAt > 0 && count.Load() >= stopAt
	w.history = append(w.history, fmt.Sprintf("%s: stopped %v, %v", strings.Join(args, " "), stopped, err))
	if stopped {
		for name, file := range atKill() {
			if _, gone := os.Stat(name); gone != nil && (strings.HasSuffix(name, ".tmp") || path.Base(name) == ".lock") {
				w.write(name, file.content)
			}
		}
	}
	return stopped, err
}

func (w *world) write(name, content string) {
	w.check(errors.Join(os.MkdirAll(path.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)))
}

func (w *world) tree() tree {
	files, err := readTree(".")
	w.check(err)
	return files
}

func (w *world) check(err error) {
	if err != nil {
		w.Helper()
		w.Fatalf("%v, after:\n%s", err, strings.Join(w.history, "\n"))
	}
}

func isWithin(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// mayChange is the rule, stated apart from the code that keeps it.
func (w *world) mayChange(c trial, name string, exists bool) bool {
	writer := w.writers[name]
	switch {
	case !exists:
		// A single file has its vectors, its record and its temporary files beside it.
		stem := strings.TrimSuffix(path.Base(c.output), path.Ext(c.output))
		return isWithin(name, c.output) || path.Dir(name) == path.Dir(c.output) && strings.HasPrefix(strings.TrimLeft(path.Base(name), "."), stem+".")
	case slices.ContainsFunc(c.inputs, func(input string) bool { return name == input || isWithin(name, input) && writer == input }):
		return false
	case writer == c.output:
		return true
	case strings.HasSuffix(name, ".tmp"):
		return writer != "" && path.Dir(name) == c.output // a killed command has left it under a name that the job needs
	case name == c.output:
		return slices.Contains(c.args, "--force") && !slices.Contains(trialFolders, writer)
	case strings.HasPrefix(c.output, "all.") && strings.HasPrefix(writer, "all."):
		return name != writer // the two formats have the same vector files
	default:
		// A part of a held-out set may be named as the output.
		return writer != "" && writer == path.Dir(c.output) && isWithin(name, c.output)
	}
}

// try runs a command, and checks what it has changed.
func (w *world) try(c trial, stopAt int64) (stopped bool, err error) {
	before := w.tree()
	stopped, err = w.run(c.args, stopAt)
	after := w.tree()
	// A job that finds too little text to hold any out has begun by then. Any other error is a refusal.
	refused := err != nil && !stopped && !strings.Contains(err.Error(), "leaves no text")
	for _, name := range before.changes(after) {
		old, now := before[name].info, after[name].info
		switch {
		case refused:
			w.check(fmt.Errorf("a refusal has changed %s", name))
		case old != nil && old.IsDir() || now != nil && now.IsDir():
			continue
		case !w.mayChange(c, name, old != nil):
			w.check(fmt.Errorf("%s, which %q wrote, has changed", name, w.writers[name]))
		}
		w.writers[name] = c.output
	}
	return stopped, err
}

// addStranger puts a file of one of our names in a place that is free. It is text, or a copy of a real shard or codebook.
func (w *world) addStranger() {
	name, files := path.Join(pick(w, ".", pick(w, trialFolders...), pick(w, trialFolders...)), pick(w, ourNames...)), w.tree()
	content := "a stranger's"
	for _, other := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(other) == ".spacy" && path.Ext(name) == ".spacy" || path.Base(other) == "codebook" && path.Base(name) == "codebook" {
			content = files[other].content
		}
	}
	_, taken := files[name]
	// A record reserves the names of the files that are about to be committed, or that are being removed.
	stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "."), ".")
	for _, record := range []string{"." + stem + ".record", "." + stem + ".pack.record", "." + stem + ".spacy.record", ".replaced.json", "key2row"} {
		taken = taken || w.writers[path.Join(path.Dir(name), record)] != "" && files[path.Join(path.Dir(name), record)].info != nil
	}
	if !taken {
		w.write(name, content)
		delete(w.writers, name)
		w.history = append(w.history, "a stranger writes "+name)
	}
}

// removeStrangers does what the messages advise, so that not every later command is refused.
func (w *world) removeStrangers() {
	for name, file := range w.tree() {
		if w.writers[name] == "" && !file.info.IsDir() && !isWithin(name, "in") {
			w.check(os.Remove(name))
			if path.Base(path.Dir(name)) == ".unshuffled" {
				_ = os.Remove(path.Dir(name)) // a job may be using it too
			}
		}
	}
	w.history = append(w.history, "the strangers' files are moved away")
}

func newWorld(t *testing.T, seed uint64) *world {
	t.Chdir(t.TempDir())
	messages, err := os.Create(path.Join(t.TempDir(), "messages"))
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), writers: map[string]string{}}
	w.check(err)
	stderr := os.Stderr
	os.Stderr = messages
	t.Cleanup(func() {
		os.Stderr = stderr
		w.check(messages.Close())
	})
	for _, name := range []string{"x", "y"} {
		var lines strings.Builder
		for i := range 40 {
			fmt.Fprintf(&lines, "{\"text\": \"The %s of the word number %d.\"}\n", name, i)
		}
		w.write("in/"+name+".jsonl", lines.String()+"{\n")
	}
	w.write("in/table.txt", "the 1 2\nword 3 4\n")
	return w
}

func TestCommandsChangeOnlyTheirOwnFiles(t *testing.T) {
	var done, refused, stops int
	for seed := range *replacingSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			for range 60 {
				switch w.random.IntN(12) {
				case 0, 1, 2:
					w.addStranger()
				case 3:
					w.removeStrangers()
				}
				switch stopped, err := w.try(w.newTrial(), pick(w, 0, 0, 1+w.random.Int64N(pick[int64](w, 40, 300)))); {
				case stopped:
					stops++
				case err != nil:
					refused++
				default:
					done++
				}
			}
		})
	}
	if t.Logf("%d done, %d refused, %d stopped", done, refused, stops); min(done, refused, stops) < int(*replacingSeeds) {
		t.Error("too few commands had one of the outcomes")
	}
}

// After a kill, the command has to work again, and end with the files of an unbroken run.
func TestKilledCommandsTidyUp(t *testing.T) {
	const job = "--input in/x.jsonl --on-error skip --vectors in/table.txt --token-rows --output "
	for _, c := range []struct{ before, command, output string }{
		{"", "merge src --output o.pack", "o.pack"},
		{"merge src --output o.spacy", "merge src src --output o.spacy --force", "o.spacy"},
		{"", "merge src src --output o --shard-size 2KB", "o"},
		{"", "vectors convert in/table.txt o --to spacy", "o"},
		{"", "vocab src --output o.lexicon", "o.lexicon"},
		{job + "o --holdout 0.4 --format pack", job + "o --force", "o"},
		{job + "o --format pack", "--input in/y.jsonl --on-error skip --token-rows --format pack --codebook o/codebook --output o --force", "o"},
		{"", "--input src --shuffle --output o", "o"},
	} {
		t.Run(c.command, func(t *testing.T) {
			w := newWorld(t, 0)
			mustRun := func(command string) {
				_, err := w.run(strings.Fields(command), 0)
				w.check(err)
			}
			mustRun(job + "src")
			inputs := w.tree()
			if c.before != "" {
				mustRun(c.before)
			}
			start := w.tree()
			mustRun(c.command)
			want := w.tree()
			// A commit is six operations, so every commit is stopped at least once.
			for stopAt, stopped := int64(1), true; stopped; stopAt += 1 + w.random.Int64N(5) {
				w.restore(start, inputs)
				stopped, _ = w.run(strings.Fields(c.command), stopAt)
				command := c.command
				// A file that has got its name is complete, and is replaced only on request.
				if files := w.tree(); files[c.output].content != "" || files[c.output+"/key2row"].content != "" {
					command += " --force"
				}
				mustRun(command)
				if got := w.tree(); !maps.EqualFunc(got, want, func(a, b treeEntry) bool { return a.content == b.content }) {
					w.check(fmt.Errorf("operation %d: got %q, or other bytes", stopAt, slices.Sorted(maps.Keys(got))))
				}
			}
		})
	}
}

// restore puts the working folder back as it was. It does not touch the inputs, whose times the outputs record.
func (w *world) restore(start, inputs tree) {
	for name := range w.tree() {
		if _, isInput := inputs[name]; !isInput {
			w.check(os.RemoveAll(name))
		}
	}
	for name, file := range start {
		if _, isInput := inputs[name]; !isInput && !file.info.IsDir() {
			w.write(name, file.content)
		}
	}
	w.history = nil
}
