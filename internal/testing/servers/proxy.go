//go:build cluster

package servers

import (
	"cmp"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// A Fault is what a store does to one request. The zero value is nothing.
type Fault struct {
	Status int         // it answers with this, and does nothing
	Header http.Header // of that answer
	Silent bool        // it never answers
	// Cut ends the connection after so many bytes of the answer, or with Stall, goes silent there.
	Cut, Stall bool
	After      int
	// HideMissing turns a 404 into a 403, as S3 does for those who may not list the whole bucket.
	HideMissing bool
}

type proxy struct {
	fault              atomic.Pointer[func(*http.Request) Fault]
	requests, received atomic.Int64
}

// IsDownload reports whether a request is for the bytes of an object.
func IsDownload(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.Query().Has("generation") || r.URL.Query().Get("x-id") == "GetObject")
}

// IsUpload reports whether a request is to make an object.
func IsUpload(r *http.Request) bool { return r.Method == http.MethodPut || r.Method == http.MethodPost }

// IsListing reports whether a request is for the keys that have a prefix.
func IsListing(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.Query().Has("list-type") || strings.HasSuffix(r.URL.Path, "/o"))
}

// Target returns the bucket that a request is for, and its key or the prefix that it lists.
func Target(r *http.Request) (bucket, key string) {
	path, isJSON := strings.CutPrefix(strings.TrimPrefix(r.URL.Path, "/upload"), "/storage/v1/b")
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if isJSON { // Google's JSON API has /b/BUCKET/o/KEY
		key = strings.TrimPrefix(strings.TrimPrefix(key, "o"), "/")
	}
	return bucket, cmp.Or(key, r.URL.Query().Get("name"), r.URL.Query().Get("prefix"))
}

// OnlyPrefix judges requests as a store does whose credentials cover one prefix.
func OnlyPrefix(prefix string) func(*http.Request) Fault {
	return func(r *http.Request) Fault {
		if _, key := Target(r); !strings.HasPrefix(key, prefix) {
			return Fault{Status: http.StatusForbidden}
		}
		return Fault{HideMissing: r.Method == http.MethodHead}
	}
}

// Misbehave has each request judged by fault, until the test ends or it is given nil.
func (p *proxy) Misbehave(t *testing.T, fault func(*http.Request) Fault) {
	t.Cleanup(func() { p.fault.Store(nil) })
	p.fault.Store(&fault)
}

// Traffic returns the requests, and the bytes that clients have been sent, since it was last called.
func (p *proxy) Traffic() (requests, bytes int64) { return p.requests.Swap(0), p.received.Swap(0) }

func startProxy(address, target string) (*proxy, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	p := &proxy{}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: target})
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var fault Fault
			if judge := p.fault.Load(); judge != nil && *judge != nil {
				fault = (*judge)(r)
			}
			p.requests.Add(1)
			if fault.Status != 0 || fault.Silent {
				if _, _ = io.Copy(io.Discard, r.Body); fault.Silent {
					<-r.Context().Done()
					return
				}
				maps.Copy(w.Header(), fault.Header)
				http.Error(w, strings.ToLower(http.StatusText(fault.Status)), fault.Status)
				return
			}
			forward.ServeHTTP(&faultyWriter{w, r, fault, p}, r)
		}))
	}()
	return p, nil
}

type faultyWriter struct {
	http.ResponseWriter
	request *http.Request
	fault   Fault
	proxy   *proxy
}

func (w *faultyWriter) WriteHeader(status int) {
	if w.fault.HideMissing && status == http.StatusNotFound {
		status = http.StatusForbidden
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *faultyWriter) Write(p []byte) (int, error) {
	if w.fault.Cut && len(p) > w.fault.After {
		_, _ = w.ResponseWriter.Write(p[:w.fault.After])
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		if w.fault.Stall {
			<-w.request.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
	w.fault.After -= len(p)
	w.proxy.received.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}
