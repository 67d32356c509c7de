package nexmark

// A BidRow is a bid without its channel and URL, as queries 0, 7 and 10 write it.
type BidRow struct {
	Auction  int64  `json:"auction"`
	Bidder   int64  `json:"bidder"`
	Price    int64  `json:"price"`
	DateTime int64  `json:"dateTime" stream:"unit=ms"`
	Extra    string `json:"extra"`
}

// An Offer is a bid that came while its auction was open. Queries 4 and 6 look for the highest.
type Offer struct {
	Auction, Seller, Category, Price int64
	InTime                           bool
}

// BidCounts has a day's bids, in all and by band of price, for queries 15 to 17.
type BidCounts struct {
	Day     string `json:"day"`
	Bids    int64  `json:"bids"`
	LowBids int64  `json:"lowBids"`
	MidBids int64  `json:"midBids"`
	TopBids int64  `json:"topBids"`
}

// DistinctCounts has the different bidders and auctions likewise.
type DistinctCounts struct {
	Bidders     int64 `json:"bidders"`
	LowBidders  int64 `json:"lowBidders"`
	MidBidders  int64 `json:"midBidders"`
	TopBidders  int64 `json:"topBidders"`
	Auctions    int64 `json:"auctions"`
	LowAuctions int64 `json:"lowAuctions"`
	MidAuctions int64 `json:"midAuctions"`
	TopAuctions int64 `json:"topAuctions"`
}

// Low reports whether the price is under 100 dollars.
func (b *Bid) Low() bool { return b.Price < 10_000 }

// Top reports whether the price is 10,000 dollars or more.
func (b *Bid) Top() bool { return b.Price >= 1_000_000 }

// Mid reports whether the price is neither low nor top.
func (b *Bid) Mid() bool { return !b.Low() && !b.Top() }
