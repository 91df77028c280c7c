package wire_test

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

func TestARestIsBetweenAHeartbeatAndTheLongest(t *testing.T) {
	for span, valid := range map[time.Duration]bool{
		-time.Second:                        false,
		wire.Heartbeat - time.Microsecond:   false,
		wire.Heartbeat:                      true,
		wire.LongestRest:                    true,
		wire.LongestRest + time.Microsecond: false,
	} {
		got, err := wire.ParseRest(wire.AppendTime(nil, wire.RestMessage, span))
		if (err == nil) != valid || valid && got != span {
			t.Errorf("a rest of %v is read as %v, with the error %v", span, got, err)
		}
	}
	if _, err := wire.ParseRest([]byte{byte(wire.RestMessage)}); err == nil {
		t.Error("a rest without a time is accepted")
	}
}
