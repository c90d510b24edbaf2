package labels

import (
	"encoding/json"
	"fmt"
	"strings"
)

// isRejectedLabel reports whether a record is Prodigy's answer no to the question whether one label fits the text.
func (o Options) isRejectedLabel(record object) bool {
	_, isOneLabel := readLabel(record["label"])
	return o.CatsKey == "label" && !o.HasSpans() && isOneLabel && record.hasAnswer("reject")
}

// checkAnswer refuses a record that Prodigy marks as rejected or ignored.
func (o Options) checkAnswer(record object) error {
	if strings.EqualFold(lastPart(o.CatsKey), "answer") {
		return nil // the answers are what is to be learnt
	}
	for _, key := range o.Keys() {
		if judged := record.turnedDownAbove(key); judged != nil {
			return fmt.Errorf("the record's answer is %s, so its labels are not to be learnt; remove such records, or pass --on-error skip", judged["answer"])
		}
	}
	return nil
}

// isTurnedDown reports whether Prodigy marks a record, a span or a category as rejected or ignored.
func (o object) isTurnedDown() bool { return o.hasAnswer("reject") || o.hasAnswer("ignore") }

func (o object) hasAnswer(answer string) bool {
	return strings.EqualFold(readString(o["answer"]), answer)
}

// turnedDownAbove returns the record, or an object in it on the way to a key, if that was turned down.
func (o object) turnedDownAbove(key string) object {
	if o.isTurnedDown() {
		return o
	}
	for i := range key {
		if inner := o.nested(key, i); inner != nil {
			return inner.turnedDownAbove(key[i+1:])
		}
	}
	return nil
}

// prodigyMayOmit reports whether the record is Prodigy's and the key is "spans", which Prodigy leaves out if a text has none.
func (o object) prodigyMayOmit(key string) bool { return key == "spans" && o["answer"] != nil }

// readAnswered returns nil unless a value is a label with Prodigy's answer, as in {"label": "a", "answer": "reject"}.
func readAnswered(value json.RawMessage) object {
	fields := readObject(value)
	if isAnswered := fields.isTurnedDown() || fields.hasAnswer("accept"); !isAnswered || fields["label"] == nil {
		return nil
	}
	return fields
}
