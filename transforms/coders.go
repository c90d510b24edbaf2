package transforms

import (
	"bytes"
	"encoding/gob"
	"errors"
	"iter"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/klauspost/compress/flate"
)

func init() {
	beam.RegisterFunction(encodeElement)
	beam.RegisterFunction(decodeElement)
}

// registerElement gives a type a coder. Beam's default sees only exported
// fields, and is slow on columns of numbers.
func registerElement[T any]() {
	beam.RegisterCoder(reflect.TypeFor[T](), encodeElement, decodeElement)
}

// registerDoFn registers a DoFn so that Beam calls it by reflection. That is fast enough for one call a batch. Beam's
// typed registration would save a microsecond a call, and add megabytes to the binary for each DoFn.
func registerDoFn[T any]() { beam.RegisterType(reflect.TypeFor[T]()) }

func encodeElement(element beam.T) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(element)
	return encoded.Bytes(), err
}

func decodeElement(t reflect.Type, data []byte) (beam.T, error) {
	element := reflect.New(t)
	err := gob.NewDecoder(bytes.NewReader(data)).DecodeValue(element)
	return element.Elem().Interface(), err
}

// encodeSetting encodes a DoFn's setting as gob. Beam sends settings as JSON, which would mangle a path that
// is not UTF-8. Like Beam's own transforms, it panics if the graph cannot be built.
func encodeSetting(setting any) []byte {
	var encoded bytes.Buffer
	compressed, _ := flate.NewWriter(&encoded, flate.BestSpeed) // the level is valid
	if err := errors.Join(gob.NewEncoder(compressed).Encode(setting), compressed.Close()); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

func decodeSetting[T any](encoded []byte) (setting T, err error) {
	err = gob.NewDecoder(flate.NewReader(bytes.NewReader(encoded))).Decode(&setting)
	return setting, err
}

// values turns one of Beam's iterators into a Go iterator.
func values[T any](next func(*T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			var value T
			if !next(&value) || !yield(value) {
				return
			}
		}
	}
}
