package table

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/internal/row"
)

const parquetMagic = "PAR1"

// A node is a field of the schema. One without children is a column of values.
type node struct {
	name       string
	repetition format.FieldRepetitionType
	values     format.Type
	children   []node
}

func stringField(name string) node { return node{name: name, values: format.ByteArray} }

func numberField(name string) node { return node{name: name, values: format.Int32} }

func record(fields ...node) node { return node{children: fields} }

// list returns a list in the three levels that Parquet prescribes. Its elements are never null.
func list(name string, repetition format.FieldRepetitionType, element node) node {
	element.name = "element"
	return node{name: name, repetition: repetition, children: []node{{name: "list", repetition: format.Repeated, children: []node{element}}}}
}

// spanLeaves is the number of fields in a span.
const spanLeaves = 5

// schemaOf has the fields in the order in which a groupWriter and a groupReader take them.
func schemaOf(c row.Columns) node {
	span := record(numberField("start"), numberField("end"), stringField("label"), stringField("kb_id"), stringField("id"))
	fields := []node{stringField("id"), stringField("text"), stringField("meta")}
	add := func(name string, element node) { fields = append(fields, list(name, format.Optional, element)) }
	if c.Cats {
		add("cats", record(stringField("label"), node{name: "score", values: format.Double}))
	}
	if c.Entities {
		add("ents", span)
	}
	if c.Spans {
		add("spans", record(stringField("name"), list("spans", format.Required, span)))
	}
	if c.Tokens {
		add("tokens", stringField(""))
		add("spaces", node{values: format.Boolean})
	}
	for attr := range c.Attrs.All() {
		if attr.IsNumber() {
			add(row.AttrName(attr), numberField(""))
		} else {
			add(row.AttrName(attr), stringField(""))
		}
	}
	return node{name: "schema", children: fields}
}

// A leaf is a column of values, with the names that lead to it.
type leaf struct {
	path   []string
	values format.Type
}

func (l leaf) isInList() bool { return len(l.path) > 1 }

func leavesOf(c row.Columns) []leaf { return schemaOf(c).appendLeaves(nil, nil) }

func (n node) appendLeaves(leaves []leaf, path []string) []leaf {
	if n.children == nil {
		return append(leaves, leaf{path, n.values})
	}
	for _, child := range n.children {
		leaves = child.appendLeaves(leaves, append(slices.Clip(path), child.name))
	}
	return leaves
}

// appendElements appends the node and all below it, as a footer lists them.
func (n node) appendElements(elements []format.SchemaElement) []format.SchemaElement {
	e := format.SchemaElement{Name: n.name, RepetitionType: thrift.New(n.repetition)}
	if n.children == nil {
		e.Type = thrift.New(n.values)
	} else {
		e.NumChildren = thrift.New(int32(len(n.children)))
	}
	if n.values == format.ByteArray {
		e.ConvertedType, e.LogicalType.Value = thrift.New(deprecated.UTF8), &format.StringType{}
	} else if len(n.children) == 1 && n.children[0].repetition == format.Repeated {
		e.ConvertedType, e.LogicalType.Value = thrift.New(deprecated.List), &format.ListType{}
	}
	elements = append(elements, e)
	for _, child := range n.children {
		elements = child.appendElements(elements)
	}
	return elements
}

// parquetFooter returns the end of a Parquet file that has a row group for each block.
func (t *Table) parquetFooter() ([]byte, error) {
	file := format.FileMetaData{Version: 1, Schema: schemaOf(t.columns).appendElements(nil), CreatedBy: "corpuspack"}
	leaves, blockStart := leavesOf(t.columns), int64(len(parquetMagic))
	for i, b := range t.blocks {
		group := format.RowGroup{NumRows: b.Documents, FileOffset: blockStart, Ordinal: int16(i)}
		for column, c := range b.Chunks {
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
				Type:                  leaves[column].values,
				PathInSchema:          leaves[column].path,
				Encoding:              []format.Encoding{format.Plain, format.RLE},
				Codec:                 format.Zstd,
				NumValues:             c.Values,
				TotalUncompressedSize: c.Plain,
				TotalCompressedSize:   c.Bytes,
				DataPageOffset:        blockStart + group.TotalCompressedSize,
			}})
			group.TotalByteSize += c.Plain
			group.TotalCompressedSize += c.Bytes
		}
		file.RowGroups = append(file.RowGroups, group)
		file.NumRows += b.Documents
		blockStart += b.Bytes
	}
	footer, err := thrift.Marshal(&thrift.CompactProtocol{}, &file)
	return append(littleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...), err
}
