package database

import "strings"

// SpillsPassword reports whether a URL has an @ after its host. That is what a password with a bare /, ? or # looks like,
// and its pieces would be taken for a host, a database or an option, and so be shown in errors.
func SpillsPassword(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	end := strings.IndexAny(rest, "/?#")
	return end >= 0 && strings.Contains(rest[end:], "@")
}
