package nexmark

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

// Each round of events is one person, then the auctions, then bids.
const (
	roundEvents   = 50
	roundAuctions = 3
)

const (
	firstID       = 1000
	firstCategory = 10
	categories    = 5

	hotRun         = 100  // ids after which another one becomes hot
	activePersons  = 1000 // the newest, who sell and bid
	activeAuctions = 100  // the newest, which get bids
	unborn         = 10   // ids that may be named before their event
	coldChannels   = 10_000

	// On average an auction lasts until activeAuctions more have opened.
	longestAuctionMillis = 2 * activeAuctions * roundEvents / roundAuctions

	// The mean sizes to which Extra pads an event, with 8 bytes for a number.
	personBytes, auctionBytes, bidBytes = 200, 500, 100
)

var (
	// Just before an hour at which query 14's answer changes.
	start = time.Date(2024, time.January, 1, 6, 59, 30, 0, time.UTC)

	states      = []string{"AZ", "CA", "ID", "OR", "WA", "WY"}
	cities      = []string{"Tucson", "Sacramento", "Nampa", "Eugene", "Spokane", "Laramie"}
	hotChannels = []string{"Apple", "Google", "Facebook", "Baidu"}
)

// A market makes events. Ids and times follow from an event's number, so files need no common state.
type market struct {
	dice
	channels []channel // the hot ones first
}

type channel struct{ name, url string }

func newChannels(d dice) []channel {
	url := func() string {
		return fmt.Sprintf("https://www.auction.test/%s/%s/%s/item.htm?query=1", d.word(3, 5), d.word(3, 5), d.word(3, 5))
	}
	var channels []channel
	for _, name := range hotChannels {
		channels = append(channels, channel{name, url()})
	}
	for i := range coldChannels {
		c := channel{"channel-" + strconv.Itoa(i), url()}
		if d.chance(0.9) {
			c.url += "&channel_id=" + strconv.Itoa(int(d.Int32()))
		}
		channels = append(channels, c)
	}
	return channels
}

// event gives each event a millisecond of its own, so that "first" and "last" have one answer.
func (m market) event(number int64) Event {
	round, place, millis := number/roundEvents, number%roundEvents, start.UnixMilli()+number
	newestAuction := round*roundAuctions + min(place, roundAuctions) - 1
	switch {
	case place == 0:
		return Event{Person: m.person(round, millis)}
	case place <= roundAuctions:
		return Event{Auction: m.auction(newestAuction, round, millis)}
	default:
		return Event{Bid: m.bid(newestAuction, round, millis)}
	}
}

func (m market) person(index, millis int64) *Person {
	p := &Person{
		ID:           firstID + index,
		Name:         m.word(4, 6) + " " + m.word(5, 7),
		EmailAddress: m.word(3, 7) + "@" + m.word(3, 5) + ".test",
		CreditCard:   fmt.Sprintf("%04d %04d %04d %04d", m.IntN(1e4), m.IntN(1e4), m.IntN(1e4), m.IntN(1e4)),
		City:         cities[m.IntN(len(cities))],
		State:        states[m.IntN(len(states))],
		DateTime:     millis,
	}
	p.Extra = m.padding(personBytes - 8 - len(p.Name+p.EmailAddress+p.CreditCard+p.City+p.State))
	return p
}

func (m market) auction(index, newestPerson, millis int64) *Auction {
	a := &Auction{
		ID:          firstID + index,
		ItemName:    m.word(3, 20),
		Description: m.word(3, 100),
		InitialBid:  m.price(),
		DateTime:    millis,
		Expires:     millis + 1 + m.Int64N(longestAuctionMillis),
		Seller:      m.id(newestPerson, activePersons, 0.75, 0),
		Category:    firstCategory + m.Int64N(categories),
	}
	a.Reserve = a.InitialBid + m.price()
	a.Extra = m.padding(auctionBytes - 6*8 - len(a.ItemName) - len(a.Description))
	return a
}

func (m market) bid(newestAuction, newestPerson, millis int64) *Bid {
	c := m.channels[m.IntN(len(hotChannels))]
	if m.chance(0.5) {
		c = m.channels[len(hotChannels)+m.IntN(coldChannels)]
	}
	return &Bid{
		Auction:  m.id(newestAuction, activeAuctions, 0.5, 0),
		Bidder:   m.id(newestPerson, activePersons, 0.75, 1),
		Price:    m.price(),
		Channel:  c.name,
		URL:      c.url,
		DateTime: millis,
		Extra:    m.padding(bidBytes - 4*8),
	}
}

type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// id is the hot one, at hotPlace in the newest run of ids, or else any that is active or unborn.
func (d dice) id(newest, active int64, hotShare float64, hotPlace int64) int64 {
	if d.chance(hotShare) {
		return firstID + newest - newest%hotRun + hotPlace
	}
	oldest := max(0, newest+1-active)
	return firstID + oldest + d.Int64N(newest+1-oldest+unborn)
}

// price is in cents, from one dollar to a million, with each order of magnitude as likely.
func (d dice) price() int64 { return int64(math.Round(math.Pow(10, 2+6*d.Float64()))) }

func (d dice) padding(mean int) string { return d.word(mean-mean/5, mean+mean/5) }

func (d dice) word(shortest, longest int) string {
	letters := make([]byte, shortest+d.IntN(longest-shortest+1))
	for i := range letters {
		letters[i] = 'a' + byte(d.IntN(26))
	}
	return string(letters)
}
