package transforms

import (
	"bytes"
	"encoding/gob"
	"errors"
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

// registerDoFn is enough for steps that are called once a batch. Beam's typed
// registration would save a microsecond a call, at megabytes of binary for each.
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

// seal encodes a DoFn's setting. Beam sends settings as JSON, which would mangle a path that is not UTF-8,
// and a cluster limits the size of a graph, which holds the plan. Like Beam's own steps, it panics if the graph cannot be built.
func seal(setting any) []byte {
	var sealed bytes.Buffer
	compressed, _ := flate.NewWriter(&sealed, flate.BestSpeed) // the level is valid
	if err := errors.Join(gob.NewEncoder(compressed).Encode(setting), compressed.Close()); err != nil {
		panic(err)
	}
	return sealed.Bytes()
}

func unseal[T any](sealed []byte) (setting T, err error) {
	err = gob.NewDecoder(flate.NewReader(bytes.NewReader(sealed))).Decode(&setting)
	return setting, err
}
