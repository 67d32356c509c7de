package nexmark

import "time"

// An Event is one line of the input. Exactly one of its members is set.
type Event struct {
	Person  *Person  `json:"person,omitempty"`
	Auction *Auction `json:"auction,omitempty"`
	Bid     *Bid     `json:"bid,omitempty"`
}

// Time is when the event happened.
func (e *Event) Time() time.Time {
	switch {
	case e.Bid != nil:
		return time.UnixMilli(e.Bid.DateTime)
	case e.Auction != nil:
		return time.UnixMilli(e.Auction.DateTime)
	default:
		return time.UnixMilli(e.Person.DateTime)
	}
}

// A Person has signed up, to sell or to bid. All times are epoch milliseconds, and Extra is padding.
type Person struct {
	ID           int64  `json:"id"`
	Name         string `json:"name"`
	EmailAddress string `json:"emailAddress"`
	CreditCard   string `json:"creditCard"`
	City         string `json:"city"`
	State        string `json:"state"`
	DateTime     int64  `json:"dateTime"`
	Extra        string `json:"extra"`
}

// An Auction takes bids from DateTime to Expires, both included.
type Auction struct {
	ID          int64  `json:"id"`
	ItemName    string `json:"itemName"`
	Description string `json:"description"`
	InitialBid  int64  `json:"initialBid"`
	Reserve     int64  `json:"reserve"`
	DateTime    int64  `json:"dateTime"`
	Expires     int64  `json:"expires"`
	Seller      int64  `json:"seller"`
	Category    int64  `json:"category"`
	Extra       string `json:"extra"`
}

// A Bid may come before its auction opens, or after it has expired.
type Bid struct {
	Auction  int64  `json:"auction"`
	Bidder   int64  `json:"bidder"`
	Price    int64  `json:"price"`
	Channel  string `json:"channel"`
	URL      string `json:"url"`
	DateTime int64  `json:"dateTime"`
	Extra    string `json:"extra"`
}

// A Side is a row of the table that query 13 reads.
type Side struct {
	Key   int64  `json:"key"`
	Value string `json:"value"`
}
