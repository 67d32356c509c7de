package main

type Order struct {
	OrderID   string  `json:"orderId"`
	UserID    string  `json:"userId"`
	Category  string  `json:"category"`
	Amount    float64 `json:"amount"`
	EventTime int64   `json:"eventTime" stream:"unit=ms"`
	IsTest    bool    `json:"isTest"`
}

type Buyers struct {
	WindowEnd int64 `json:"windowEnd"`
	Users     int64 `json:"users"`
}
