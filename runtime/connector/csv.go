package connector

// A CSVHeader is what the start of a CSV file says about its records. It is zero for records that come with none.
type CSVHeader struct {
	Line               string
	Delimiter, Newline byte
	Habits             uint8 // how its first rows spell numbers and dates
}

// A HeadedFormat starts each output file with a header.
type HeadedFormat interface {
	Format
	Header() []byte
}
