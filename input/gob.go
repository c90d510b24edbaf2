package input

import (
	"bytes"
	"encoding/gob"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
)

// The encoded forms have the fields that gob would not see.
type (
	encodedPlan struct {
		Options         Options
		Splits          []encodedSplit // a Split would repeat the description of its type
		Warnings        []string
		ReachesExcluded bool
		PresentKeys     []string
	}
	encodedSplit struct {
		Number      int
		Files       []File
		Spooled     map[int]string // by index in Files
		Options     Options
		Span        *byteRange
		Quota       int64
		Done        []dataset.ShardRecord
		PresentKeys []string
	}
	encodedSurvey struct {
		Split int
		Text  plaintext.Survey
	}
)

// GobEncode is for passing a plan between processes of one build. It is not a stored format.
func (p *Plan) GobEncode() ([]byte, error) {
	encoded := encodedPlan{Options: p.Options, Warnings: p.Warnings, ReachesExcluded: p.ReachesExcluded, PresentKeys: p.Options.presentKeys}
	for _, split := range p.Splits {
		encoded.Splits = append(encoded.Splits, split.encoded())
	}
	return encode(encoded)
}

// GobDecode reads what [Plan.GobEncode] gives.
func (p *Plan) GobDecode(data []byte) error {
	encoded, err := decode[encodedPlan](data)
	encoded.Options.presentKeys = encoded.PresentKeys
	*p = Plan{Options: encoded.Options, Warnings: encoded.Warnings, ReachesExcluded: encoded.ReachesExcluded}
	for _, split := range encoded.Splits {
		p.Splits = append(p.Splits, split.decoded())
	}
	return err
}

// GobEncode is as for a [Plan].
func (s Split) GobEncode() ([]byte, error) { return encode(s.encoded()) }

// GobDecode reads what [Split.GobEncode] gives.
func (s *Split) GobDecode(data []byte) error {
	encoded, err := decode[encodedSplit](data)
	*s = encoded.decoded()
	return err
}

// GobEncode is as for a [Plan].
func (s Survey) GobEncode() ([]byte, error) { return encode(encodedSurvey{s.split, s.text}) }

// GobDecode reads what [Survey.GobEncode] gives.
func (s *Survey) GobDecode(data []byte) error {
	encoded, err := decode[encodedSurvey](data)
	*s = Survey{encoded.Split, encoded.Text}
	return err
}

func (s Split) encoded() encodedSplit {
	spooled := map[int]string{}
	for i, file := range s.Files {
		if file.spooled != "" {
			spooled[i] = file.spooled
		}
	}
	return encodedSplit{s.Number, s.Files, spooled, s.options, s.span, s.quota, s.done, s.options.presentKeys}
}

func (e encodedSplit) decoded() Split {
	for i := range e.Files {
		e.Files[i].spooled = e.Spooled[i]
	}
	e.Options.presentKeys = e.PresentKeys
	return Split{e.Number, e.Files, e.Options, e.Span, e.Quota, e.Done}
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
