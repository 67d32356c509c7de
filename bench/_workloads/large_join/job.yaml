job: large_join
watermark: {bound: 10s}
sources:
  views: {type: View, file: {path: "in/views-*.jsonl"}, time: EventTime}
  clicks: {type: Click, file: {path: "in/clicks-*.jsonl"}, time: EventTime}
streams:
  result:
    from: views
    join: {with: clicks, on: {ViewID: ViewID}, between: [-30m, 30m]}
    type: Clicked
    select:
      DelayMs: clicks.EventTime - views.EventTime
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
