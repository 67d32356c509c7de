// Package page is the web page of a running job. It shows the report that it finds beside itself, at "status".
package page

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed assets
var embedded embed.FS

// Handler serves the page at / and its assets next to it. They need no inline script or style.
func Handler() http.Handler {
	assets, err := fs.Sub(embedded, "assets")
	if err != nil {
		panic(err) // the name is a constant
	}
	return http.FileServerFS(assets)
}
