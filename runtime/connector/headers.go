package connector

// Headers are a record's headers as Kafka lays them out, count first, left unparsed until one is wanted.
type Headers []byte
