// Package live tests built jobs from the outside, against real Kafka and MySQL. Its tests are skipped without them:
//
//	scripts/servers start && eval "$(scripts/servers env)"
//	go test ./golden/live
//	go test ./golden/live -run Killed -kills 200 -restarts -seed 7 -timeout 30m
//	go test ./golden/live -run Cluster/upsets -v -upsets 50 -seed 7 -timeout 30m
//	go test ./golden/live -run none -bench ClusterCost -benchtime 1x
package live
