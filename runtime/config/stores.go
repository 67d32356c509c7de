package config

// Redis names where rows are kept.
type Redis struct {
	URL  Secret `config:"url,required"`
	Name string `config:"name,required"`
}

// Elasticsearch names an index, also of OpenSearch.
type Elasticsearch struct {
	URL   Secret `config:"url,required"`
	Index string `config:"index,required"`
}
