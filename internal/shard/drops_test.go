package shard

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestDropsAreEncodedAsTheirTagsSay(t *testing.T) {
	var full document.Drop
	for field, value := range reflect.ValueOf(&full).Elem().Fields() {
		switch value.Kind() {
		case reflect.String:
			value.SetString(field.Name + " \"<é>\n\u2028")
		case reflect.Bool:
			value.SetBool(true)
		default:
			value.SetInt(1)
		}
	}
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	drops := []document.Drop{{}, full}
	for _, drop := range drops {
		if err := encoder.Encode(drop); err != nil {
			t.Fatal(err)
		}
	}
	if got := bytes.Join(encodeDrops(drops).Lines, nil); !bytes.Equal(got, want.Bytes()) {
		t.Errorf("got\n%swant\n%s", got, &want)
	}
}
