package golden

import (
	"fmt"
	"html"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestTheChartShowsTheFigures draws the README's chart from the first table of docs/performance.md.
func TestTheChartShowsTheFigures(t *testing.T) {
	const path, left, width, top, rowHeight = "../docs/speed.svg", 370, 330, 56, 46
	row := regexp.MustCompile(`(?m)^\| ([^|]+) \| \d+M \| ([\d.]+) \(.*?\) \| ([\d.]+) \(.*?\) \| ([\d.]+) \(`)
	rows, most := row.FindAllStringSubmatch(string(must(os.ReadFile("../docs/performance.md"))), -1), 0.0
	for _, r := range rows {
		most = max(most, must(strconv.ParseFloat(r[2], 64)))
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 750 %d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="28" font-weight="bold">Millions of events per CPU-second</text>
`, top+rowHeight*len(rows))
	for i, engine := range []struct{ name, color string }{{"streamgen", "#1565c0"}, {"Flink", "#ef8a17"}, {"DuckDB", "#9e9e9e"}} {
		fmt.Fprintf(&svg, "<g fill=%q>\n"+`<rect x="%d" y="17" width="12" height="12"/><text x="%d" y="28" fill="#222">%s</text>`+"\n", engine.color, left+110*i, left+110*i+17, engine.name)
		for n, r := range rows {
			y, length := top+rowHeight*n+12*i, must(strconv.ParseFloat(r[2+i], 64))/most*width
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="11"/><text x="%.0f" y="%d" font-size="11" fill="#222">%s</text>`+"\n", left, y, length, left+length+5, y+10, r[2+i])
		}
		svg.WriteString("</g>\n")
	}
	for n, r := range rows {
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-10, top+rowHeight*n+22, html.EscapeString(r[1]))
	}
	if svg.WriteString("</svg>\n"); *update {
		check(os.WriteFile(path, []byte(svg.String()), 0o666))
	}
	if drawn, _ := os.ReadFile(path); len(rows) == 0 || string(drawn) != svg.String() {
		t.Errorf("%s is stale, or there are no figures; run go test ./golden -run Chart -update", path)
	}
}
