package main

type Visit struct {
	UserID    string  `json:"userId"`
	Page      string  `json:"page"`
	Referrer  string  `json:"referrer"`
	Amount    float64 `json:"amount"`
	EventTime int64   `json:"eventTime" stream:"unit=ms"`
}

type Profile struct {
	UserID   string  `json:"userId"`
	Visits   int64   `json:"visits"`
	Amount   float64 `json:"amount"`
	Page     string  `json:"page"`
	Referrer string  `json:"referrer"`
}
