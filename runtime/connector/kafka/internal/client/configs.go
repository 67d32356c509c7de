package client

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Retentions returns for how long each topic keeps its records. It leaves out those that keep them for ever,
// or only compact them, and those whose settings the user may not see.
func (c *Client) Retentions(ctx context.Context, names []string) (map[string]time.Duration, error) {
	const retention, policy = "retention.ms", "cleanup.policy"
	resp, err := askAny[*kmsg.DescribeConfigsResponse](ctx, c, func() kmsg.Request {
		req := kmsg.NewPtrDescribeConfigsRequest()
		for _, name := range names {
			req.Resources = append(req.Resources, kmsg.DescribeConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name, ConfigNames: []string{retention, policy},
			})
		}
		return req
	})
	if err != nil {
		return nil, err
	}
	found := map[string]time.Duration{}
	for _, topic := range resp.Resources {
		values := map[string]string{}
		for _, setting := range topic.Configs {
			if setting.Value != nil {
				values[setting.Name] = *setting.Value
			}
		}
		millis, _ := strconv.ParseInt(values[retention], 10, 64)
		if millis > 0 && millis <= math.MaxInt64/int64(time.Millisecond) && strings.Contains(values[policy], "delete") {
			found[topic.ResourceName] = time.Duration(millis) * time.Millisecond
		}
	}
	return found, nil
}
