//go:build cluster

package pipeline_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
	"github.com/corpuspack/corpuspack/pipeline"
)

type meteredStream struct {
	grpc.ClientStream
	sent *atomic.Int64
}

func (s meteredStream) SendMsg(message any) error {
	s.sent.Add(int64(proto.Size(message.(proto.Message))))
	return s.ClientStream.SendMsg(message)
}

// meterWorkers counts the elements that workers hand to the runner, which is all that a shuffle or a side input can hold.
func meterWorkers(t *testing.T) *atomic.Int64 {
	var sent atomic.Int64
	t.Cleanup(func() { grpcx.Dial = grpcx.DefaultDial })
	grpcx.Dial = func(_ context.Context, endpoint string, _ time.Duration) (*grpc.ClientConn, error) {
		return grpc.NewClient("passthrough:///"+endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
			grpc.WithStreamInterceptor(func(ctx context.Context, d *grpc.StreamDesc, c *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
				stream, err := open(ctx, d, c, method, options...)
				if strings.HasSuffix(method, "BeamFnData/Data") {
					stream = meteredStream{stream, &sent}
				}
				return stream, err
			}))
	}
	return &sent
}

func TestPrismShufflesNoDocuments(t *testing.T) {
	servers.RequireIsolation(t)
	corpus, copies := *measuredCorpus, t.TempDir()
	if corpus == "" {
		corpus = t.TempDir()
		writeFile(t, corpus, "a.jsonl", randomLines(1, 30_000, `{"text": %q}`))
	}
	for i := range 10 {
		if err := os.CopyFS(filepath.Join(copies, fmt.Sprint(i)), os.DirFS(corpus)); err != nil {
			t.Fatal(err)
		}
	}
	sent := meterWorkers(t)
	var written *dataset.Manifest
	shuffled := func(name, folder string, o pipeline.Options) (shareOfText float64) {
		o.Inputs, o.Output, o.Runner = []string{copies + folder}, t.TempDir(), pipeline.Prism
		written = mustRun(t, o).Manifest
		text := written.TextBytes
		t.Logf("%s: %d bytes for %d of text", name, sent.Load(), text)
		return float64(sent.Swap(0)) / float64(text)
	}
	if share := shuffled("--merge", "/0", pipeline.Options{Merge: true}); share < 0.5 {
		t.Fatalf("the meter has missed the documents that --merge shuffles: %.2g", share)
	} else if times := share * float64(written.TextBytes) / float64(written.Shards[0].Bytes); times > 1.5 {
		t.Errorf("--merge shuffles %.2g times the bytes of its shard, which should cross once", times)
	}
	// Fitting a codebook shuffles the words of a sample, whose bound the tests of package huffman check.
	shuffled("packs, with their sample", "/0", pipeline.Options{Format: "pack"})
	packs := pipeline.Options{Format: "pack", Codebook: "../testdata/golden/v2-pack/codebook"}
	for name, o := range map[string]pipeline.Options{"DocBins": {}, "with vectors": {Vectors: withTokenRows}, "packs under a given codebook": packs} {
		once, tenfold := shuffled(name, "/0", o), shuffled(name, "", o)
		if max(once, tenfold) > 0.01 {
			t.Errorf("%s: %.2g of the text is shuffled, and %.2g of ten times the text", name, once, tenfold)
		}
	}
}
