package webtransport

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// requestAs asks for a session as a page from a host would, with a client's own limits or none.
func requestAs(t *testing.T, l *Listener, host string, limits *wt.Config) (status int, session *wt.Session) {
	t.Helper()
	q, err := bare(t, l)
	if err != nil {
		t.Fatal(err)
	}
	client, err := (&wt.Transport{Config: limits}).NewClientConn(q)
	if err != nil {
		t.Fatal(err)
	}
	response, session, err := client.Dial(t.Context(), "https://"+host, http.Header{"Origin": {"http://" + host}})
	if response == nil {
		t.Fatal(err)
	}
	return response.StatusCode, session
}

func TestAForeignHostIsRefused(t *testing.T) {
	_, l := listen(t, &ws.Options{FlushTimeout: time.Millisecond, Logger: slog.New(slog.DiscardHandler)})
	for host, want := range map[string]int{"other.example:8080": 403, "localhost:8080": 200} {
		if status, _ := requestAs(t, l, host, nil); status != want {
			t.Errorf("%s got status %d, want %d", host, status, want)
		}
	}
}

func TestAnAllowedHostConnects(t *testing.T) {
	_, l := listen(t, &ws.Options{Hosts: []string{"play.example.com"}, FlushTimeout: time.Millisecond})
	if status, _ := requestAs(t, l, "play.example.com:8080", nil); status != http.StatusOK {
		t.Errorf("the status is %d", status)
	}
}

func TestTheSettingsHaveTheLimitsThatSafariNeeds(t *testing.T) {
	_, l := listen(t, nil)
	q, err := bare(t, l)
	if err != nil {
		t.Fatal(err)
	}
	client := (&http3.Transport{EnableDatagrams: true}).NewClientConn(q)
	select {
	case <-client.ReceivedSettings():
	case <-q.Context().Done():
		t.Fatal("no settings came")
	}
	for name, id := range map[string]uint64{
		"WT_MAX_SESSIONS":             0x14e9cd29,
		"WT_INITIAL_MAX_DATA":         0x2b61,
		"WT_INITIAL_MAX_STREAMS_UNI":  0x2b64,
		"WT_INITIAL_MAX_STREAMS_BIDI": 0x2b65,
	} {
		if client.Settings().Other[id] == 0 {
			t.Errorf("%s is missing or zero", name)
		}
	}
}

// flowControlled has a client heed the server's limits, which hold only if both ends announce some.
var flowControlled = &wt.Config{MaxIncomingUniStreams: 1, MaxIncomingData: 1 << 20}

func TestAClientCanUseAllThatIsAnnounced(t *testing.T) {
	n, l := listen(t, nil)
	_, session := requestAs(t, l, "localhost", flowControlled)
	server := n.Accept(t)
	if _, err := session.OpenStream(); err != nil {
		t.Errorf("the announced bidirectional stream does not open: %v", err)
	}
	stream, err := session.OpenUniStream()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := session.OpenUniStream(); err == nil {
		t.Error("a second stream opened, so no limit is in force")
	}

	packet := append(binary.LittleEndian.AppendUint16(nil, maxPayload), make([]byte, maxPayload)...)
	_, _ = stream.Write(bytes.Repeat(packet, maxFarewell)) // the server hangs up once it has them all
	if got := len(n.Drain(t, server)); got != maxFarewell {
		t.Errorf("%d packets of the largest farewell came, want %d", got, maxFarewell)
	}
}

func TestTheServersFarewellPassesFlowControl(t *testing.T) {
	n, l := listen(t, nil)
	_, session := requestAs(t, l, "localhost", flowControlled)
	server := n.Accept(t)
	transporttest.Send(t, server, []byte("bye"))
	server.Close()
	stream, err := session.AcceptUniStream(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(stream); err != nil || string(got) != "\x03\x00bye" {
		t.Errorf("the farewell is %q, with the error %v", got, err)
	}
}
