package signatures

import (
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/dedup"
)

const (
	// keysPerBucket make about 20 MB, since a runner may hold all of a group in memory. Small inputs get several buckets too.
	keysPerBucket = 1_000_000
	minBuckets    = 16
	// heldKeys is how many are dealt before the packets are sent.
	heldKeys = 1_000_000
)

// A Task is a file of signatures, for a worker of a cluster to deal into buckets.
type Task struct {
	Source
	Buckets  int
	FirstNew uint32
}

// Tasks returns a task for each split.
func (s *Search) Tasks() (tasks []Task) {
	buckets := minBuckets + int64(s.Documents)*int64(s.KeysPerDocument)/keysPerBucket
	for _, source := range s.Sources {
		tasks = append(tasks, Task{source, int(buckets), s.FirstNew})
	}
	return tasks
}

// Deal sends the file's keys in packets, each of one bucket. A packet has [Search].FirstNew, and then keys with their documents.
func (t Task) Deal(ctx context.Context, folder string, join JoinFunc, send func(bucket int, packet []byte)) error {
	packets, held := map[int][]byte{}, 0
	flush := func() {
		for bucket, packet := range packets {
			send(bucket, packet)
		}
		clear(packets)
		held = 0
	}
	add := func(key dedup.Key, document uint32) error {
		bucket := int(key[1] % uint64(t.Buckets))
		packet := packets[bucket]
		if packet == nil {
			packet = le.AppendUint32(nil, t.FirstNew)
		}
		packets[bucket] = le.AppendUint32(le.AppendUint64(le.AppendUint64(packet, key[0]), key[1]), document)
		if held++; held == heldKeys {
			flush()
		}
		return nil
	}
	if t.First >= t.FirstNew {
		add = new(recentKeys).filter(join, add)
	}
	err := t.EachKey(ctx, folder, add)
	flush()
	return err
}

// LinkBucket finds the links among the packets of one bucket.
func LinkBucket(ctx context.Context, packets iter.Seq[[]byte], join JoinFunc) error {
	linker := dedup.NewLinker("")
	defer linker.Close()
	var firstNew uint32
	for packet := range packets {
		firstNew = le.Uint32(packet)
		for rest := packet[4:]; len(rest) > 0; rest = rest[keyBytes+4:] {
			if err := linker.Add(dedup.Key{le.Uint64(rest), le.Uint64(rest[8:])}, le.Uint32(rest[keyBytes:])); err != nil {
				return err
			}
		}
	}
	return joinNew(ctx, linker, firstNew, join)
}
