package main

type Order struct {
	OrderID   string  `json:"orderId"`
	UserID    string  `json:"userId"`
	Category  string  `json:"category"`
	Amount    float64 `json:"amount"`
	EventTime int64   `json:"eventTime" stream:"unit=ms"`
	IsTest    bool    `json:"isTest"`
}

type Payment struct {
	PaymentID string  `json:"paymentId"`
	OrderID   string  `json:"orderId"`
	Method    string  `json:"method"`
	Amount    float64 `json:"amount"`
	EventTime int64   `json:"eventTime" stream:"unit=ms"`
}

type Paid struct {
	OrderID string  `json:"orderId"`
	Method  string  `json:"method"`
	Amount  float64 `json:"amount"`
	DelayMs int64   `json:"delayMs"`
}
