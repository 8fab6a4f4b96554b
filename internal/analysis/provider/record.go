package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A record is the stored form of one type: a JSON array of its distinct blocks, each after those
// that it contains, so the type itself is last. Storing equal blocks once is what keeps the
// recursive schemas of WAFv2 and QuickSight small, on disk and in memory.
type storedBlock struct {
	Attributes  map[string]storedAttribute `json:"a"`
	Measured    bool                       `json:"m,omitempty"`
	Legacy      bool                       `json:"l,omitempty"`
	SwitchesOff bool                       `json:"o,omitempty"`
}

type storedAttribute struct {
	// Type is left out for strings, and where Nesting and the index Block give it.
	Type              *cty.Type       `json:"t,omitempty"`
	Nesting           string          `json:"n,omitempty"`
	Block             int             `json:"b,omitempty"`
	Flags             string          `json:"f,omitempty"`
	Unset             Unset           `json:"u,omitempty"`
	Default           json.RawMessage `json:"d,omitempty"`
	KnownGiven        []string        `json:"k,omitempty"`
	KnownGivenSetting string          `json:"s,omitempty"`
	UnknownGiven      []string        `json:"g,omitempty"`
	Change            Change          `json:"c,omitempty"`
	Loss              *Loss           `json:"l,omitempty"`
}

// flagLetters spells the fields that flags returns, in the same order.
const flagLetters = "barcswnxek"

func (a *Attribute) flags() [len(flagLetters)]*bool {
	return [...]*bool{&a.IsBlock, &a.Configurable, &a.Required, &a.Computed, &a.Sensitive, &a.WriteOnly, &a.NotNull, &a.Rewritten, &a.FillsEmpty, &a.Reworked}
}

func encodeRecord(schema *Schema) ([]byte, error) {
	encoder := recordEncoder{indexes: map[string]int{}, shared: map[*Schema]int{}}
	if _, err := encoder.block(schema); err != nil {
		return nil, err
	}
	return json.Marshal(encoder.blocks)
}

type recordEncoder struct {
	blocks  []json.RawMessage
	indexes map[string]int // of blocks, by their text
	shared  map[*Schema]int
}

func (e *recordEncoder) block(schema *Schema) (int, error) {
	if index, ok := e.shared[schema]; ok {
		return index, nil
	}
	block := storedBlock{Attributes: map[string]storedAttribute{}, Measured: schema.Measured, Legacy: schema.Legacy, SwitchesOff: schema.SwitchesOff}
	for _, name := range schema.Names {
		stored, err := e.attribute(schema.Attributes[name])
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		block.Attributes[name] = stored
	}
	text, err := json.Marshal(block)
	if err != nil {
		return 0, err
	}
	index, ok := e.indexes[string(text)]
	if !ok {
		index = len(e.blocks)
		e.indexes[string(text)] = index
		e.blocks = append(e.blocks, text)
	}
	e.shared[schema] = index
	return index, nil
}

func (e *recordEncoder) attribute(attribute *Attribute) (stored storedAttribute, err error) {
	stored = storedAttribute{
		Unset: attribute.Unset, KnownGiven: attribute.KnownGiven, KnownGivenSetting: attribute.KnownGivenSetting, UnknownGiven: attribute.UnknownGiven,
		Change: attribute.Change, Loss: attribute.Loss,
	}
	for i, flag := range attribute.flags() {
		if *flag {
			stored.Flags += flagLetters[i : i+1]
		}
	}
	if attribute.Nested != nil {
		stored.Nesting = nestingOf(attribute.Type)
		if stored.Block, err = e.block(attribute.Nested); err != nil {
			return stored, err
		}
	} else if attribute.Type != cty.String {
		stored.Type = &attribute.Type
	}
	if attribute.Unset == Defaulted {
		stored.Default, err = ctyjson.Marshal(attribute.Default, attribute.Type)
	}
	return stored, err
}

func decodeRecord(record []byte) (*Schema, error) {
	var blocks []storedBlock
	if err := json.Unmarshal(record, &blocks); err != nil {
		return nil, err
	}
	if len(blocks) == 0 {
		return nil, errors.New("empty record")
	}
	schemas := make([]*Schema, len(blocks))
	for i, block := range blocks {
		attributes := make(map[string]*Attribute, len(block.Attributes))
		for name, stored := range block.Attributes {
			attribute, err := stored.decode(schemas[:i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			attributes[name] = attribute
		}
		schemas[i] = newSchema(attributes)
		schemas[i].Measured, schemas[i].Legacy, schemas[i].SwitchesOff = block.Measured, block.Legacy, block.SwitchesOff
	}
	return schemas[len(schemas)-1], nil
}

func (s storedAttribute) decode(earlier []*Schema) (attribute *Attribute, err error) {
	attribute = &Attribute{
		Type: cty.String, Unset: s.Unset, KnownGiven: s.KnownGiven, KnownGivenSetting: s.KnownGivenSetting, UnknownGiven: s.UnknownGiven,
		Change: s.Change, Loss: s.Loss,
	}
	for i, flag := range attribute.flags() {
		*flag = strings.IndexByte(s.Flags, flagLetters[i]) >= 0
	}
	switch {
	case s.Nesting != "":
		if s.Block < 0 || s.Block >= len(earlier) {
			return nil, fmt.Errorf("no block %d", s.Block)
		}
		attribute.Nested = earlier[s.Block]
		attribute.Type = nest(s.Nesting, attribute.Nested.Type)
	case s.Type != nil:
		attribute.Type = *s.Type
	}
	if s.Unset == Defaulted {
		attribute.Default, err = ctyjson.Unmarshal(s.Default, attribute.Type)
	}
	return attribute, err
}
