package config

import "time"

// Redis names where rows are kept.
type Redis struct {
	URL  Secret        `config:"url,required"`
	Name string        `config:"name,required"`
	TTL  time.Duration `config:"ttl,positive"` // from a key's last write; 0 is none
	TLS  *TLS          `config:"tls"`
}

// Elasticsearch names an index, also of OpenSearch.
type Elasticsearch struct {
	URL    Secret `config:"url,required"`
	Index  string `config:"index,required"`
	APIKey Secret `config:"api_key"`
	TLS    *TLS   `config:"tls"`
}
