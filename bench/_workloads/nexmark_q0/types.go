package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"
