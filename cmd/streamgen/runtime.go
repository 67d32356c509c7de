package main

// go get -tool records in go.sum only what the tool imports, so the tool imports all that generated code may.
import (
	_ "github.com/streamgen/streamgen/runtime/agg"
	_ "github.com/streamgen/streamgen/runtime/agg/sketch"
	_ "github.com/streamgen/streamgen/runtime/checkpoint"
	_ "github.com/streamgen/streamgen/runtime/checkpoint/disk"
	_ "github.com/streamgen/streamgen/runtime/codec/binwire"
	_ "github.com/streamgen/streamgen/runtime/codec/jsonwire"
	_ "github.com/streamgen/streamgen/runtime/codec/keywire"
	_ "github.com/streamgen/streamgen/runtime/codec/rowwire"
	_ "github.com/streamgen/streamgen/runtime/codec/scalar"
	_ "github.com/streamgen/streamgen/runtime/codec/slab"
	_ "github.com/streamgen/streamgen/runtime/config"
	_ "github.com/streamgen/streamgen/runtime/config/suggest"
	_ "github.com/streamgen/streamgen/runtime/connector"
	_ "github.com/streamgen/streamgen/runtime/connector/database"
	_ "github.com/streamgen/streamgen/runtime/connector/file"
	_ "github.com/streamgen/streamgen/runtime/connector/kafka"
	_ "github.com/streamgen/streamgen/runtime/connector/mysql"
	_ "github.com/streamgen/streamgen/runtime/engine"
	_ "github.com/streamgen/streamgen/runtime/eventtime"
	_ "github.com/streamgen/streamgen/runtime/job"
	_ "github.com/streamgen/streamgen/runtime/keyed"
	_ "github.com/streamgen/streamgen/runtime/state"
	_ "github.com/streamgen/streamgen/runtime/stream"
	_ "github.com/streamgen/streamgen/runtime/window"
)
