package changes

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func change(op, before, after string) string {
	return fmt.Sprintf(`{"before":%s,"after":%s,"source":{"table":"products","ts_ms":1},"op":%q,"ts_ms":2}`, before, after, op)
}

func row(code, price string) string { return fmt.Sprintf(`{"code":%q,"price":%s}`, code, price) }

// withSchema wraps an insert of product a with one more member, whose schema has the given further keys.
func withSchema(member, schema string) string {
	name, _, _ := strings.Cut(member, ":")
	return `{"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[{"field":` + name + `,` + schema + `}]}]},"payload":` + insert(member) + `}`
}

func insert(member string) string { return change("c", "null", `{"code":"a","price":1,`+member+`}`) }

// table returns the products that the records leave, and how many were invalid. A record's key comes before a "|".
func table(t *testing.T, records []string, set ...string) (products string, invalid int, err error) {
	t.Helper()
	s := sim.NewScript(t, NewChangesJob(), set...)
	p := s.Partition("products", 0)
	for _, record := range records {
		key, value, keyed := strings.Cut(record, "|")
		if !keyed {
			key, value = "", record
		}
		p.Add(value)
		p.Records[len(p.Records)-1].Key = []byte(key)
	}
	s.Send(0, "a@1:0 b@2:0 c@3:0")
	s.Restart(1)
	if err := s.Pass(t.Context(), s.Live, time.Second); err != nil {
		return "", 0, err
	}
	for _, priced := range sim.Rows[struct{ Product json.RawMessage }](s, "priced") {
		products += string(priced.Product)
	}
	return products, strings.Count(string(s.Lines("products.invalid")), "\n"), nil
}

func TestChanges(t *testing.T) {
	a, b := change("r", "null", row("a", "1")), change("c", "null", row("b", "2"))
	for name, c := range map[string]struct {
		records []string
		want    string
	}{
		"update":                {[]string{a, b, change("u", "null", row("a", "3")), change("u", row("b", "2"), row("b", "4"))}, row("a", "3") + row("b", "4")},
		"update of the key":     {[]string{a, b, change("u", row("a", "1"), row("c", "5"))}, row("b", "2") + row("c", "5")},
		"the same, keyed":       {[]string{"1|" + a, "2|" + b, "1|" + change("u", "null", row("c", "5")), "3|" + change("u", row("b", "2"), row("a", "6"))}, row("a", "6") + row("c", "5")},
		"delete by key alone":   {[]string{a, b, change("d", `{"code":"a","price":null}`, "null"), "null", ""}, row("b", "2")},
		"delete and tombstone":  {[]string{"1|" + a, "2|" + b, "1|" + change("d", row("a", "1"), "null"), "1|"}, row("b", "2")},
		"delete, then insert":   {[]string{"1|" + a, "1|" + change("d", row("a", "1"), "null"), "1|", "1|" + a}, row("a", "1")},
		"another primary key":   {[]string{"1|" + a, "2|" + b, "1|" + change("d", `{"id":1,"code":null}`, "null")}, row("b", "2")},
		"defaults in before":    {[]string{"1|" + a, "2|" + b, "1|" + change("d", `{"id":1,"code":"b"}`, "null")}, row("b", "2")},
		"tombstone in a schema": {[]string{"1|" + a, "2|" + b, `1|{"schema":null,"payload":null}`}, row("b", "2")},
		"no rows": {[]string{
			"1|" + a, `1|{"ts_ms":5}`, `1|{"schema":{},"payload":{"ts_ms":5}}`, `1|{"op":"m","message":{"prefix":"p"}}`,
			`1|{"status":"BEGIN","id":"7","event_count":null}`, `1|{"ddl":"ALTER TABLE t","tableChanges":[]}`,
		}, row("a", "1")},
	} {
		got, invalid, err := table(t, c.records)
		if diff := cmp.Diff(c.want, got); diff != "" || invalid != 0 || err != nil {
			t.Errorf("%s: %d invalid, %v (-want +got):\n%s", name, invalid, err, diff)
		}
	}
}

func TestValues(t *testing.T) {
	decimal := func(scale string) string {
		return `"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"` + scale + `"}`
	}
	named := func(name string) string { return `"name":"io.debezium.time.` + name + `"` }
	for record, want := range map[string]string{
		insert(`"price":"MsM="`):                                          `"price":129.95`,
		insert(`"price":"zT0="`):                                          `"price":-129.95`,
		insert(`"price":"BQ=="`):                                          `"price":0.05`,
		insert(`"PRICE":"\/w=="`):                                         `"price":-0.01`,
		insert(`"price":"129.95"`):                                        `"price":129.95`,
		insert(`"price":129.95`):                                          `"price":129.95`,
		insert(`"price":{"scale":1,"value":"MsM="}`):                      `"price":1299.5`,
		withSchema(`"price":"E9Qs"`, decimal("4")):                        `"price":129.95`,
		withSchema(`"price":"MsM="`, decimal("-1")):                       `"price":129950`,
		withSchema(`"price":"1234"`, decimal("2")):                        `"price":-26588.24`,
		withSchema(`"price":"1234"`, `"type":"string"`):                   `"price":1234`,
		withSchema(`"price":"+pQ4odKc8AAA"`, decimal("18")):               `"price":-100`,
		withSchema(`"weight":"MsM="`, decimal("3")):                       `"price":1,"weight":12.995`,
		withSchema(`"name":"MsM="`, decimal("2")):                         `"price":1,"name":"129.95"`,
		insert(`"active":1,"tags":"[\"x\"]"`):                             `"price":1,"active":true,"tags":["x"]`,
		insert(`"born":-1,"seen":"1970-01-01T01:00:01+01:00"`):            `"price":1,"born":"1969-12-31","seen":1000`,
		insert(`"updated":"2024-01-02T03:04:05Z"`):                        `"price":1,"updated":"2024-01-02T03:04:05Z"`,
		withSchema(`"updated":1529507596945104`, named("MicroTimestamp")): `"price":1,"updated":"2018-06-20T15:13:16.945104+02:00"`,
		withSchema(`"updated":-1`, named("Timestamp")):                    `"price":1,"updated":"1969-12-31T23:59:59.999+01:00"`,
		withSchema(`"seen":1529507596945104001`, named("NanoTimestamp")):  `"price":1,"seen":1529507596945`,
		withSchema(`"born":19724`, named("Date")):                         `"price":1,"born":"2024-01-02"`,
		insert(`"unread":"__debezium_unavailable_value","other":"MsM="`):  `"price":1`,
	} {
		if got, invalid, err := table(t, []string{record}); got != `{"code":"a",`+want+`}` {
			t.Errorf("%s gives %s, %d invalid, %v; want %s", record, got, invalid, err, want)
		}
	}
	for mode, want := range map[string]string{"precise": "-26588.24", "string": "1234"} {
		if got, _, err := table(t, []string{insert(`"price":"1234"`)}, "sources.products.debezium.decimals="+mode); got != row("a", want) {
			t.Errorf("%s: got %s, %v", mode, got, err)
		}
	}
}

func TestWhatWouldLeaveAWrongTableStops(t *testing.T) {
	for record, want := range map[string]string{
		`{"op":"t","source":{}}`:                          "the table was truncated",
		change("d", "null", "null"):                       "REPLICA IDENTITY FULL",
		insert(`"name":"__debezium_unavailable_value"`):   "field name",
		insert(`"tags":["__debezium_unavailable_value"]`): "did not change",
		insert(`"price":"1234"`):                          "both a number and a decimal in base64",
	} {
		if _, _, err := table(t, []string{record}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--skip products:0:0") {
			t.Errorf("%s: got %v, want %q", record, err, want)
		}
	}
}

func TestInvalidEvents(t *testing.T) {
	records := []string{
		row("a", "1"), `{"op":"c","after":{"code":"a"`, change("x", "null", row("a", "1")), change("c", "null", "null"), change("c", "null", `"text"`),
		insert(`"price":{"scale":3,"value":"MsM="}`), insert(`"price":"NAN"`), insert(`"weight":"MsM="`), insert(`"updated":5`), insert(`"tags":"1},{"`), `[]`,
	}
	got, invalid, err := table(t, append(records, change("c", "null", row("b", "2"))))
	if got != row("b", "2") || invalid != len(records) {
		t.Errorf("got %s and %d invalid, %v", got, invalid, err)
	}
}
