package input

import (
	"fmt"
	"slices"
	"strings"
)

func (f *finder) warnings() (warnings []string) {
	warnings = slices.Compact(f.folderWarnings)
	if len(f.vectors) > 0 {
		warnings = append(warnings, fmt.Sprintf("the vector files beside shards are not read: %s", examples(f.vectors)))
	}
	if len(f.hidden) > 0 {
		warnings = append(warnings, fmt.Sprintf("hidden files and folders are not read: %s", examples(f.hidden)))
	}
	if len(f.leftovers) > 0 {
		warnings = append(warnings, fmt.Sprintf("what Spark, Hadoop and the like leave beside their data is not read: %s", firstFew(slices.Compact(f.leftovers))))
	}
	if len(f.uncommitted) > 0 {
		warnings = append(warnings, fmt.Sprintf("files that Spark has not committed, or has since replaced, are not read: %s", examples(f.uncommitted)))
	}
	if len(f.repeated) > 0 {
		warnings = append(warnings, fmt.Sprintf("what is named or linked twice is read once: %s", examples(f.repeated)))
	}
	named := map[string]string{}
	for _, file := range f.files {
		if other, taken := named[file.Name]; taken {
			return append(warnings, fmt.Sprintf("%s and %s are both named %s, so ids derived from them may repeat; give their common folder as the input instead", other, file.Path, file.Name))
		}
		named[file.Name] = file.Path
	}
	return warnings
}

// firstFew lists the first few paths for a message, where one example would not show their variety.
func firstFew(paths []string) string {
	const most = 4
	last := min(len(paths), most) - 1
	return strings.Join(append(paths[:last:last], examples(paths[last:])), ", ")
}

// examples names the first item for a message, and counts the others.
func examples[T any](all []T) string {
	switch len(all) {
	case 0:
		return "nothing"
	case 1:
		return fmt.Sprint(all[0])
	default:
		return fmt.Sprintf("%v and %d more", all[0], len(all)-1)
	}
}

// strays returns the files that lie among files of records and are not named as any
// kind of corpus, such as a README.md. Unless they are binary, they will be read as documents.
func (o Options) strays(files []File) (strays []File) {
	anyRecords := false
	for _, file := range files {
		if ext, _ := extension(file.Path); byExtension[ext] != "" {
			anyRecords = anyRecords || byExtension[ext] != Text
		} else if !file.Stream && !slices.Contains(archiveExtensions, ext) {
			strays = append(strays, file)
		}
	}
	if o.Format != Auto || !anyRecords {
		return nil
	}
	return strays
}

// warnOfKeysForShards warns if the options name a field for the text or the id, and every file is a shard.
// It is no error, because a job that appends shards has to repeat the keys of the folder's first job.
func (p *Plan) warnOfKeysForShards(files []File) {
	o := p.Options
	namesKeys := o.TextKey != defaultTextKey || o.IDKey != defaultIDKey || len(o.TextKeys) > 0
	if namesKeys && len(files) > 0 && !slices.ContainsFunc(files, func(file File) bool { return !o.isShard(file) }) {
		p.Warnings = append(p.Warnings, "--text-key, --text-keys and --id-key have no effect on shards, whose texts and ids are stored; to choose other fields, pipe cat --as jsonl into the job")
	}
}
