package main

type View struct {
	ViewID    string `json:"viewId"`
	Page      string `json:"page"`
	EventTime int64  `json:"eventTime" stream:"unit=ms"`
}

type Click struct {
	ViewID    string `json:"viewId"`
	Target    string `json:"target"`
	EventTime int64  `json:"eventTime" stream:"unit=ms"`
}

type Clicked struct {
	ViewID  string `json:"viewId"`
	Page    string `json:"page"`
	Target  string `json:"target"`
	DelayMs int64  `json:"delayMs"`
}
