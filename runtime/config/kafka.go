package config

import "time"

// KafkaSource names the topics to read.
type KafkaSource struct {
	Brokers []string `config:"brokers,required"`
	Topics  []string `config:"topic,required"`
	Group   string   `config:"group"` // empty means the job's name
	Start   Start    `config:"start"`
	// The next three are for Avro and Protobuf.
	Registry *Registry   `config:"registry"`
	Schema   *SchemaFile `config:"schema"`
	JSON     bool        `config:"json"` // the records are JSON in this run, whatever the format
	KafkaSecurity
}

// A Start is where a job first reads a topic. The zero value is the oldest retained record.
type Start struct {
	Latest bool
	Time   time.Time
}

func parseStart(text string) (any, bool) {
	if text == "earliest" || text == "latest" {
		return Start{Latest: text == "latest"}, true
	}
	at, err := time.Parse(time.RFC3339, text)
	return Start{Time: at}, err == nil
}

// KafkaSink names the topic to write.
type KafkaSink struct {
	Brokers  []string  `config:"brokers,required"`
	Topic    string    `config:"topic,required"`
	Delivery string    `config:"delivery" default:"exactly-once" oneof:"exactly-once,at-least-once"`
	Registry *Registry `config:"registry"`
	KafkaSecurity
}

// Registry says how to reach a Confluent-compatible schema registry.
type Registry struct {
	URL      string `config:"url,short,required"`
	Username string `config:"username"`
	Password Secret `config:"password"`
	TLS      *TLS   `config:"tls"`
}

// SchemaFile names the schema that bare records were written with.
type SchemaFile struct {
	Path    string `config:"path,short,required"`
	Message string `config:"message"`
}

// KafkaSecurity says how connections to the brokers are protected.
type KafkaSecurity struct {
	TLS  *TLS  `config:"tls"`
	SASL *SASL `config:"sasl"`
}

// TLS encrypts connections. CA, Cert and Key are the paths of PEM files.
type TLS struct {
	Enabled    bool   `config:"enabled,short" default:"true"`
	CA         string `config:"ca"`
	Cert       string `config:"cert"`
	Key        string `config:"key"`
	ServerName string `config:"server_name"`
}

// SASL logs in with a password.
type SASL struct {
	Mechanism string `config:"mechanism,required" oneof:"plain,scram-sha-256,scram-sha-512"`
	Username  string `config:"username,required"`
	Password  Secret `config:"password,required"`
}
