package config

// CSV settles what a CSV source's values leave open. Unset, a value that could be read in two ways is refused.
type CSV struct {
	Decimal string `config:"decimal" oneof:"point,comma"`
	Dates   string `config:"dates" oneof:"day-first,month-first"`
}

// Debezium says what change events without a schema leave open.
type Debezium struct {
	// Decimals is the connector's decimal.handling.mode.
	Decimals string `config:"decimals" oneof:"precise,string"`
}
