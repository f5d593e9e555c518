package jmespath

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

var (
	aTime     = parsedBy(func(text string) (time.Time, error) { return parseTime(time.RFC3339, text) })
	aDuration = parsedBy(time.ParseDuration)
)

var timeFunctions = map[string]function{
	"time_now":      offline(),
	"time_now_utc":  offline(),
	"time_since":    fn3(aString, aString, aString, timeSince),
	"time_parse":    fn2(aString, aString, timeParse),
	"time_utc":      total1(aTime, func(t time.Time) string { return t.UTC().Format(time.RFC3339) }),
	"time_to_cron":  total1(aTime, Cron),
	"time_add":      total2(aTime, aDuration, func(t time.Time, d time.Duration) string { return t.Add(d).Format(time.RFC3339) }),
	"time_truncate": total2(aTime, aDuration, func(t time.Time, d time.Duration) string { return t.Truncate(d).Format(time.RFC3339) }),
	"time_diff":     total2(aTime, aTime, func(start, end time.Time) string { return end.Sub(start).String() }),
	"time_before":   total2(aTime, aTime, time.Time.Before),
	"time_after":    total2(aTime, aTime, time.Time.After),
	"time_between": fn3(aTime, aTime, aTime, func(t, start, end time.Time) (bool, error) {
		return t.After(start) && t.Before(end), nil
	}),
}

// Cron writes a time as a schedule.
func Cron(t time.Time) string {
	return fmt.Sprintf("%d %d %d %d %d", t.Minute(), t.Hour(), t.Day(), t.Month(), t.Weekday())
}

// parseTime is time.Parse on a machine in UTC. time.Parse itself takes zone
// names and daylight saving from the local zone.
func parseTime(layout, text string) (time.Time, error) {
	return time.ParseInLocation(layout, text, time.UTC)
}

func timeSince(layout, start, end string) (string, error) {
	if end == "" {
		return "", errOffline // An empty end means now.
	}
	layout = cmp.Or(layout, time.RFC3339)
	from, err := parseTime(layout, start)
	if err != nil {
		return "", err
	}
	to, err := parseTime(layout, end)
	return to.Sub(from).String(), err
}

func timeParse(layout, text string) (string, error) {
	if _, err := strconv.ParseInt(layout, 10, 64); err == nil {
		seconds, err := strconv.ParseInt(text, 10, 64)
		return time.Unix(seconds, 0).UTC().Format(time.RFC3339), err
	}
	t, err := parseTime(layout, text)
	return t.Format(time.RFC3339), err
}
