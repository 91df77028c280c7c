package wire

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestMessagesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(0, -1, maxByeText).Draw(t, "text")

		build := rapid.Uint32().Draw(t, "build")
		hello := Hello{Version, rapid.Make[Token]().Draw(t, "token"), Token{}, build, rapid.StringN(0, -1, MaxMatch).Draw(t, "match"), text}
		if rapid.Bool().Draw(t, "new, with a key") {
			hello.Token, hello.Key = Token{}, hello.Token
		}
		packet := hello.Append(nil)
		gotHello, answer := ParseHello(packet)
		equal(t, []any{IsHello(packet), ParseBye(packet) == nil, gotHello, answer == nil}, []any{true, true, hello, true})
		equal(t, len(packet) <= transport.MinPayload, true)

		bye := &Bye{Code(rapid.Byte().Draw(t, "code")), text}
		equal(t, []any{IsHello(bye.Append(nil)), ParseBye(bye.Append(nil))}, []any{false, bye})

		join := Join{rapid.Make[Fingerprint]().Draw(t, "schema"), []byte(text)}
		gotJoin, err := ParseJoin(join.Append(nil))
		equal(t, []any{KindOf(join.Append(nil)), gotJoin, err}, []any{JoinMessage, join, nil})

		at := time.Duration(drawWithin(t, maxMicros, "time")) * time.Microsecond
		gotTime, err := ParseTime(AppendTime(nil, PongMessage, at))
		equal(t, []any{gotTime, err}, []any{at, nil})

		refusal := Refusal{rapid.Uint64().Draw(t, "command"), text}
		gotRefusal, err := ParseRefusal(refusal.Append(nil))
		equal(t, []any{KindOf(refusal.Append(nil)), gotRefusal, err}, []any{RefusalMessage, refusal, nil})

		coordinate := rapid.Float64Range(-1e18, 1e18)
		camera := Camera{lod.Area{
			Center: geom.Vec2{X: coordinate.Draw(t, "x"), Y: coordinate.Draw(t, "y")}, Half: geom.Vec2{X: 1, Y: 2},
			Radius: rapid.Float64Range(0, math.Inf(1)).Draw(t, "radius"),
		}, 3}
		gotCamera, err := ParseCamera(camera.Append(nil))
		equal(t, []any{KindOf(camera.Append(nil)), gotCamera, err}, []any{CameraMessage, camera, nil})
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadMessages(t *testing.T) {
	hello := Hello{Version: Version}.Append(nil)
	refused(t, errorOf(ParseHello(hello[:5])), "cut short")
	refused(t, errorOf(ParseHello(hello[:len(hello)-1])), "cut short")
	refused(t, errorOf(ParseSchema([]byte{byte(SchemaMessage)})), "schema description")
	refused(t, errorOf(ParseHello(append(hello, 2, 'a'))), "cut short")
	refused(t, errorOf(ParseHello(append(hello, 0, 0xff))), "a ticket must be UTF-8")
	refused(t, errorOf(ParseJoin(Join{}.Append(nil)[:8])), "wrong length")
	refused(t, errorOf(ParseRefusal([]byte{byte(RefusalMessage), 0x80})), "wrong length")
	refused(t, errorOf(ParseTime([]byte{byte(PingMessage)})), "wrong length")
	refused(t, errorOf(ParseTime([]byte{byte(PingMessage), 0, 0})), "wrong length")
	for _, micros := range []int64{maxMicros + 1, -maxMicros - 1, math.MinInt64} {
		refused(t, errorOf(ParseTime(binary.AppendVarint([]byte{byte(PingMessage)}, micros))), "out of range")
	}
	refused(t, errorOf(ParseCamera(Camera{}.Append(nil)[:24])), "wrong length")
	for _, c := range []Camera{
		{Resolution: -1}, {Area: lod.Area{Radius: math.NaN()}}, {Area: lod.Area{Center: geom.Vec2{X: math.NaN()}}}, {Area: lod.Area{Half: geom.Vec2{Y: 2e18}}},
	} {
		refused(t, errorOf(ParseCamera(c.Append(nil))), "no size negative")
	}
}

func TestHelloOfAnotherVersionMayHaveAnyLength(t *testing.T) {
	_, bye := ParseHello([]byte("DNLN\x03\x00anything"))
	equal(t, bye, &Bye{Mismatch, "the server speaks protocol version 2, the client 3"})
}

func TestLongByeFitsAPacketAndEndsOnACharacter(t *testing.T) {
	packet := (&Bye{Kicked, strings.Repeat("€", 1000)}).Append(nil)
	equal(t, []any{len(packet) <= transport.MinPayload, utf8.Valid(packet[2:]), len(ParseBye(packet).Text)}, []any{true, true, 999})
}

func TestByeIsRepeatedWherePacketsCanBeLost(t *testing.T) {
	for reliable, want := range map[bool]int{true: 1, false: 3} {
		path := sim.New(1).Path(sim.Link{Reliable: reliable})
		conn := path.Dial()
		(&Bye{Code: Left}).Close(conn)
		equal(t, []any{path.Stats().ToServer.Packets, conn.Send([]byte{0})}, []any{want, transport.ErrClosed})
	}
}

func welcomeOf(f *Format) *Welcome {
	return &Welcome{Format: *f, Token: bytes.Repeat([]byte{1}, len(Token{})), Grace: 30_000, MaxCommand: 4096}
}

func TestWelcomeRoundTrips(t *testing.T) {
	sent := welcomeOf(gameFormat(t))
	got, err := ParseWelcome(sent.Append(nil), sent.Types)
	equal(t, []any{got, err}, []any{sent, nil})
}

func TestWelcomeForAClientWithoutTheSchema(t *testing.T) {
	f := gameFormat(t)
	served, err := ParseSchema(AppendSchema(nil, f.Types))
	equal(t, err, nil)
	adapted, err := setOf(t).Adapt(served, nil)
	equal(t, err, nil)
	got, err := ParseWelcome(welcomeOf(f).Append(nil), adapted)
	equal(t, err, nil)
	equal(t, []any{got.Types.Describe(), len(got.Parts), got.Scopes}, []any{f.Types.Describe(), len(f.Parts), f.Scopes})
	for _, typ := range got.Types.Types {
		equal(t, typ.Go != nil, strings.HasPrefix(typ.Name, "motion."))
	}
}

func TestOnlyAConflictKeepsAClientFromAnotherSchema(t *testing.T) {
	f := gameFormat(t)
	served, err := ParseSchema(AppendSchema(nil, f.Types))
	equal(t, err, nil)
	equal(t, FingerprintOf(served), FingerprintOf(f.Types))
	fewer := setOf(t, schema.Event[shot]())
	equal(t, FingerprintOf(fewer) == FingerprintOf(served), false)
	equal(t, errorOf(fewer.Adapt(served, nil)), nil)
	refused(t, errorOf(setOf(t, schema.Command[shot]()).Adapt(served, nil)), "shot: the client has it as command, the server as event")
}

func TestHostileWelcomes(t *testing.T) {
	f := gameFormat(t)
	good := string(welcomeOf(f).Append(nil))
	for _, c := range []struct{ old, hostile, want string }{
		{`"tickRate":20`, `"tickRate":0`, "tick rate"},
		{`"tickRate":20`, `"tickRate":1e99`, "tickRate"},
		{`"scale":10000`, `"scale":0`, "tolerance"},
		{`"bands":[`, `"bands":null,"other":[`, "0 bands"},
		{`"bands":[`, `"bands":[` + strings.Repeat("{},", 1<<19), "above the limit"},
		{`"resting":100`, `"resting":0`, "band 0"},
		{`"moving":500`, `"moving":501`, "band 0"},
		{`[63,16,2]`, `[63,16]`, "band 0"},
		{`[63,16,2]`, `[4294967296,16,2]`, "band 0"},
		{`AQEBAQEBAQEBAQEBAQEBAQ==`, `AQEB`, "token"},
		{`AQEBAQEBAQEBAQEBAQEBAQ==`, `AAAAAAAAAAAAAAAAAAAAAA==`, "token"},
		{`"graceMs":30000`, `"graceMs":-1`, "graceMs"},
		{`"maxCommand":4096`, `"maxCommand":0`, "maxCommand"},
	} {
		_, err := ParseWelcome([]byte(strings.Replace(good, c.old, c.hostile, 1)), f.Types)
		refused(t, err, c.want)
	}
}
