package cluster_test

import (
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/transport"
)

// cable is a world's way to NATS, which a test can hold up or cut.
type cable struct {
	// pause, while it is locked, lets nothing through, as if the process were stopped.
	pause sync.RWMutex
	down  atomic.Bool
	conn  atomic.Pointer[cableConn]
}

type cableConn struct {
	net.Conn
	cable *cable
}

func (c *cable) Dial(network, address string) (net.Conn, error) {
	if c.down.Load() {
		return nil, net.ErrClosed
	}
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	c.conn.Store(&cableConn{conn, c})
	return c.conn.Load(), nil
}

func (c *cable) cut() {
	c.down.Store(true)
	_ = c.conn.Load().Close()
}

func (c *cable) wait() {
	c.pause.RLock()
	defer c.pause.RUnlock()
}

func (c *cableConn) Read(data []byte) (int, error) {
	defer c.cable.wait()
	return c.Conn.Read(data)
}

func (c *cableConn) Write(data []byte) (int, error) {
	c.cable.wait()
	return c.Conn.Write(data)
}

func listen(t *testing.T, url string, options ...nats.Option) (transport.Listener, error) {
	l, err := cluster.Listen(url, &cluster.Options{Match: "m", NATS: options, Logger: logOf(t)})
	if err == nil {
		t.Cleanup(func() { _ = l.Close() })
	}
	return l, err
}

func fails(t *testing.T, l transport.Listener, want string) {
	t.Helper()
	var err error
	eventually(t, "the listener to fail", func() bool {
		_, err = l.Accept()
		return err != nil
	})
	if !strings.Contains(err.Error(), want) {
		t.Errorf("the listener fails with %q, want %q", err, want)
	}
}

func isTaken(t *testing.T, url string) {
	t.Helper()
	if _, err := listen(t, url); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("one more world starts with %v", err)
	}
}

// withAndWithoutStreams runs a test on a plain NATS, and on two whose streams take all of Dunlin's subjects.
func withAndWithoutStreams(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	for name, stream := range map[string]*nats.StreamConfig{
		"no stream":           nil,
		"a stream that acks":  {Name: "all", Subjects: []string{"dunlin.>"}, Storage: nats.MemoryStorage},
		"a stream that hears": {Name: "all", Subjects: []string{"dunlin.>"}, Storage: nats.MemoryStorage, NoAck: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := startNATS(t, natsserver.Options{JetStream: stream != nil, StoreDir: t.TempDir()}).ClientURL()
			if stream != nil {
				nc := must(nats.Connect(url))
				defer nc.Close()
				must(must(nc.JetStream()).AddStream(stream))
			}
			test(t, url)
		})
	}
}

func TestOneOfTheWorldsThatStartTogetherRuns(t *testing.T) {
	withAndWithoutStreams(t, func(t *testing.T, url string) {
		var starts sync.WaitGroup
		var running atomic.Int32
		for range 6 {
			starts.Go(func() {
				if _, err := listen(t, url); err == nil {
					running.Add(1)
				} else if !strings.Contains(err.Error(), "already") {
					t.Error(err)
				}
			})
		}
		starts.Wait()
		if running.Load() != 1 {
			t.Errorf("%d worlds run", running.Load())
		}
		isTaken(t, url)
	})
}

func TestAPausedWorldLosesItsName(t *testing.T) {
	withAndWithoutStreams(t, func(t *testing.T, url string) {
		c := new(cable)
		first := must(listen(t, url, nats.SetCustomDialer(c)))
		c.pause.Lock()
		resume := sync.OnceFunc(c.pause.Unlock)
		defer resume()
		startWorld(t, url, cluster.Options{Match: "m"})
		resume()
		fails(t, first, "taken over")
		_, address, _ := startGateway(t, url)
		dial(t, address, &client.Options{Match: "m"}).reads("m")
	})
}

func TestAWorldThatWasCutOffLosesItsName(t *testing.T) {
	withAndWithoutStreams(t, func(t *testing.T, url string) {
		c := new(cable)
		first := must(listen(t, url, nats.SetCustomDialer(c)))
		c.cut() // to NATS, this is a crash
		second := must(listen(t, url))
		c.down.Store(false)
		fails(t, first, "taken over")
		if _, err := second.Accept(); err != nil {
			t.Error(err)
		}
		isTaken(t, url)
	})
}

func TestAWorldThatConnectsLateDoesNotOustTheOneThatRuns(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	first := must(listen(t, url))
	c := new(cable)
	c.down.Store(true)
	late := must(listen(t, url, nats.SetCustomDialer(c), nats.RetryOnFailedConnect(true)))
	c.down.Store(false)
	fails(t, late, "already")
	if _, err := first.Accept(); err != nil {
		t.Error(err)
	}
}
