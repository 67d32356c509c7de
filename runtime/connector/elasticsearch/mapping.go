package elasticsearch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/connector"
)

// maxTermChars is the longest text that always fits Lucene's limit on a term.
const maxTermChars = 8191

type object = map[string]any

// fieldTypes lists the types that hold a column's values, or refuse those that they cannot. The first is the one created.
var fieldTypes = map[connector.ColumnType][]string{
	connector.Text:    {"keyword", "wildcard", "ip", "text", "match_only_text", "search_as_you_type"},
	connector.Bytes:   {"binary", "keyword"},
	connector.Bool:    {"boolean", "keyword"},
	connector.Int:     {"long", "unsigned_long", "integer", "short", "byte", "keyword"},
	connector.Uint:    {"unsigned_long", "long", "integer", "short", "byte", "keyword"},
	connector.Float:   {"double"},
	connector.Decimal: {"scaled_float", "keyword"},
	connector.Time:    {"date", "date_nanos", "keyword"},
	connector.JSON:    {"object"},
}

func isKey(table connector.Table, c connector.Column) bool {
	return slices.Contains(table.Key, slices.Index(table.Columns, c))
}

// mappingOf maps some of a table's columns.
func mappingOf(table connector.Table, columns []connector.Column) object {
	properties := object{}
	for _, c := range columns {
		f := object{"type": fieldTypes[c.Type][0]}
		switch {
		case c.Type == connector.Text && !isKey(table, c):
			f["ignore_above"] = maxTermChars
		case c.Type == connector.Decimal:
			f["scaling_factor"] = math.Pow10(c.Scale)
		case c.Type == connector.JSON:
			f["enabled"] = false // its fields' types would be guessed from their first values
		}
		properties[c.Name] = f
	}
	return object{"properties": properties}
}

// A field is a node of an existing mapping.
type field struct {
	Type, Format, Normalizer string
	ScalingFactor            float64 `json:"scaling_factor"`
	IgnoreMalformed          bool    `json:"ignore_malformed"`
	NullValue                any     `json:"null_value"`
	Properties, Fields       map[string]*field
}

// find follows dots into objects, as the server does.
func (f *field) find(name string) *field {
	if found := f.Properties[name]; found != nil {
		return found
	}
	if outer, rest, dotted := strings.Cut(name, "."); dotted && f.Properties[outer] != nil {
		return f.Properties[outer].find(rest)
	}
	return nil
}

// keepsApart reports whether a query can tell any two texts apart by the field, or by one of its multi-fields.
func (f *field) keepsApart() bool {
	for _, other := range f.Fields {
		if other.keepsApart() {
			return true
		}
	}
	return f.Normalizer == "" && !slices.Contains([]string{"text", "match_only_text", "search_as_you_type"}, f.Type)
}

// fault says how the field would merge or change the column's values, if it would.
func (f *field) fault(c connector.Column, inKey bool) string {
	format := strings.Split(cmp.Or(f.Format, "strict_date_optional_time||epoch_millis"), "||")
	isEpoch := c.Type == connector.Int && f.Type == "date" && len(format) == 1 && strings.HasPrefix(format[0], "epoch_")
	switch {
	case c.Type == connector.JSON:
		return ""
	case f.IgnoreMalformed:
		return "has ignore_malformed, which drops values silently"
	case !isEpoch && !slices.Contains(fieldTypes[c.Type], f.Type):
		return "is " + cmp.Or(f.Type, "object") + ", which would change its values"
	case f.Type == "scaled_float" && math.Mod(f.ScalingFactor, math.Pow10(c.Scale)) != 0:
		return fmt.Sprintf("has a scaling_factor of %v, which would round %d decimals", f.ScalingFactor, c.Scale)
	case c.Type == connector.Time && !slices.ContainsFunc(format, func(name string) bool { return strings.Contains(name, "date_optional_time") }):
		return "has the format " + f.Format + ", which does not read RFC 3339"
	case inKey && !f.keepsApart():
		return "is analyzed or normalized, so queries would merge different keys"
	case inKey && c.Nullable && f.NullValue != nil:
		return "has a null_value, so queries would merge a nil key with another"
	}
	return ""
}

// audit checks the server's answer to _mapping, and returns the columns that are not mapped yet.
func audit(answer []byte, table connector.Table) (unmapped []connector.Column, err error) {
	var indexes map[string]struct {
		Mappings *struct {
			field
			Routing    struct{ Required bool } `json:"_routing"`
			DataStream struct{ Enabled bool }  `json:"_data_stream_timestamp"`
			Source     struct {
				Enabled *bool
			} `json:"_source"`
		}
	}
	if err := json.Unmarshal(answer, &indexes); err != nil || len(indexes) == 0 {
		return nil, errors.New("the answer is not a mapping: check that the url is that of Elasticsearch or OpenSearch, and not of a dashboard")
	}
	var faults []string
	for _, index := range indexes {
		switch m := index.Mappings; {
		case m == nil:
			return nil, errors.New("the answer holds no mapping: check the url")
		case len(indexes) > 1 || m.DataStream.Enabled:
			return nil, errors.New("it is a data stream or an alias of several indexes, where a row written again would be duplicated: name one index")
		case m.Routing.Required:
			faults = append(faults, "_routing is required")
		case m.Source.Enabled != nil && !*m.Source.Enabled:
			faults = append(faults, "_source is disabled, so exact values would be lost")
		}
		for _, c := range table.Columns {
			if f := index.Mappings.find(c.Name); f == nil {
				unmapped = append(unmapped, c)
			} else if fault := f.fault(c, isKey(table, c)); fault != "" {
				faults = append(faults, "the field "+c.Name+" "+fault)
			}
		}
	}
	if len(faults) == 0 {
		return unmapped, nil
	}
	fitting, _ := json.Marshal(object{"mappings": mappingOf(table, table.Columns)}) // plain data cannot fail
	return nil, fmt.Errorf("%s. A mapping cannot be changed in place: name a new index, or reindex into one created with\n  %s", strings.Join(faults, "; "), fitting)
}
