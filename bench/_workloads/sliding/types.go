package main

type Order struct {
	OrderID   string  `json:"orderId"`
	UserID    string  `json:"userId"`
	Category  string  `json:"category"`
	Amount    float64 `json:"amount"`
	EventTime int64   `json:"eventTime" stream:"unit=ms"`
	IsTest    bool    `json:"isTest"`
}

type Total struct {
	Name        string  `json:"name"`
	WindowStart int64   `json:"windowStart"`
	WindowEnd   int64   `json:"windowEnd"`
	Orders      int64   `json:"orders"`
	Amount      float64 `json:"amount"`
}
