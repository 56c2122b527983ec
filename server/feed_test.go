package server_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func feedContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), servertest.Patience)
	t.Cleanup(cancel)
	return ctx
}

func TestMovementStreamIsGaplessAndResumable(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	other := servertest.Start(t, servertest.On(node.Config.DB))
	node.Adjust("sz", "mug", 100)
	watch := func(request *pb.WatchMovementsRequest) (pb.FeedService_WatchMovementsClient, *pb.WatchMovementsResponse, error) {
		stream, err := pb.NewFeedServiceClient(other.GRPC).WatchMovements(feedContext(t), request)
		require.NoError(t, err)
		first, err := stream.Recv()
		return stream, first, err
	}
	stream, first, err := watch(&pb.WatchMovementsRequest{})
	require.NoError(t, err)
	require.Empty(t, first.GetMovements())
	require.EqualValues(t, 1, first.GetSequence())

	var buyers sync.WaitGroup
	for i := range 30 {
		buyers.Go(func() {
			servertest.Call(t, node.Reservations.CreateReservation, servertest.Order(strconv.Itoa(i), "mug", 1))
		})
	}
	buyers.Wait()
	for next := int64(2); next <= 31; {
		message, err := stream.Recv()
		require.NoError(t, err)
		for _, movement := range message.GetMovements() {
			require.Equal(t, next, movement.GetSequence())
			require.EqualValues(t, 101-next, movement.GetAvailableAfter())
			next++
		}
	}

	_, resumed, err := watch(&pb.WatchMovementsRequest{AfterSequence: new(first.GetSequence()), AfterHash: first.GetHash()})
	require.NoError(t, err)
	require.Len(t, resumed.GetMovements(), 30)
	_, whole, err := watch(&pb.WatchMovementsRequest{AfterSequence: new(int64(0))})
	require.NoError(t, err)
	require.Len(t, whole.GetMovements(), 31)

	for request, reason := range map[*pb.WatchMovementsRequest]string{
		{AfterSequence: new(int64(32))}:                            "WRONG_STATE",
		{AfterSequence: new(int64(2)), AfterHash: first.GetHash()}: "WRONG_STATE",
		{AfterSequence: new(int64(-1))}:                            "INVALID",
		{AfterHash: first.GetHash()}:                               "INVALID",
	} {
		_, _, err := watch(request)
		require.Equal(t, reason, pb.ErrorInfo(err).GetReason(), "%v", request)
	}
}

func TestMovementStreamAsServerSentEvents(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for range 3 {
		node.Adjust("sz", "mug", 1)
	}
	require.Equal(t, "FORBIDDEN", node.HTTP("GET", "/v1/movements:watch", "", "Authorization", "Bearer "+node.NewKey(pb.Key_STOREFRONT, "")).Reason())

	first := servertest.Call(t, node.Ledger.GetMovement, &pb.GetMovementRequest{Sequence: 1})
	request, err := http.NewRequestWithContext(feedContext(t), "GET", node.URL()+"/v1/movements:watch?after_sequence=1&after_hash="+first.GetHash(), nil)
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + node.NewKey(pb.Key_READER, "")}, "Last-Event-Id": {"2"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	lines, event := bufio.NewScanner(response.Body), &pb.WatchMovementsResponse{}
	require.True(t, lines.Scan())
	require.Equal(t, "id: 3", lines.Text())
	require.True(t, lines.Scan())
	require.NoError(t, wire.Unmarshal(lines.Bytes()[len("data: "):], event))
	require.Len(t, event.GetMovements(), 1)
}

const feedTopic = "entrepot.changes"

// feedBroker can be away: it then takes connections, and drops them unanswered.
type feedBroker struct {
	net.Listener
	mutex       sync.Mutex
	away        bool
	connections []net.Conn
	turnedAway  int
}

func startFeedBroker(t *testing.T, away bool) *feedBroker {
	broker := &feedBroker{away: away}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(3, feedTopic), kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		broker.Listener, err = net.Listen(network, address)
		return broker, err
	}))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return broker
}

func (b *feedBroker) Accept() (net.Conn, error) {
	for {
		connection, err := b.Listener.Accept()
		if err != nil || b.admit(connection) {
			return connection, err
		}
		_ = connection.Close()
	}
}

func (b *feedBroker) admit(connection net.Conn) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.connections = append(b.connections, connection); b.away {
		b.turnedAway++
	}
	return !b.away
}

func (b *feedBroker) setAway(away bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, connection := range b.connections {
		_ = connection.Close()
	}
	b.away, b.connections, b.turnedAway = away, nil, 0
}

func (b *feedBroker) awaitAttempt(t *testing.T) {
	servertest.Eventually(t, "the node has tried the broker", func() bool {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		return b.turnedAway > 0
	})
}

func (b *feedBroker) configure(config *server.Config) { config.Kafka = []string{b.Addr().String()} }

type feedRecord struct {
	*kgo.Record
	headers map[string]string
}

// consume reads the topic from its start until it has some distinct events of one type, as a consumer would.
func (b *feedBroker) consume(t *testing.T, kind string, count int) (records []feedRecord) {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr().String()), kgo.ConsumeTopics(feedTopic), kgo.DisableClientMetrics())
	require.NoError(t, err)
	defer client.Close()
	ctx, seen := feedContext(t), map[string]bool{}
	for len(records) < count {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		for _, record := range fetches.Records() {
			headers := map[string]string{}
			for _, header := range record.Headers {
				headers[header.Key] = string(header.Value)
			}
			if headers["ce_type"] == kind && !seen[headers["ce_id"]] {
				seen[headers["ce_id"]], records = true, append(records, feedRecord{record, headers})
			}
		}
	}
	return records
}

func TestKafkaGetsEveryMovementInOrderThroughOutages(t *testing.T) {
	t.Parallel()
	broker := startFeedBroker(t, true)
	node := servertest.Start(t, broker.configure).Warehouses()
	book := func() {
		for i := range 12 {
			node.Adjust("sz", fmt.Sprint("杯-", i%4), 1)
		}
	}
	book()
	broker.awaitAttempt(t)
	require.EqualValues(t, 12, scrapeMetrics(t, node)[`entrepot_follower_lag_movements{follower="kafka"}`])
	broker.setAway(false)
	servertest.Eventually(t, "Kafka has caught up", func() bool {
		return scrapeMetrics(t, node)[`entrepot_follower_lag_movements{follower="kafka"}`] == 0
	})

	// The node is stopped with records in flight, and another takes its place.
	broker.setAway(true)
	book()
	broker.awaitAttempt(t)
	require.NoError(t, node.Close())
	broker.setAway(false)
	node = servertest.Start(t, broker.configure, servertest.On(node.Config.DB))
	book()

	available := map[string]int32{}
	for _, record := range broker.consume(t, "entrepot.v1.movement", 36) {
		movement := &pb.Movement{}
		require.NoError(t, wire.Unmarshal(record.Value, movement))
		require.Equal(t, movement.GetSku(), string(record.Key))
		available[movement.GetSku()]++
		require.Equal(t, available[movement.GetSku()], movement.GetAvailableAfter())
		require.Equal(t, fmt.Sprint(movement.GetSequence()), record.headers["ce_sequence"])
		require.Subset(t, record.headers, map[string]string{"ce_specversion": "1.0", "content-type": "application/json"})
		require.NotEmpty(t, record.headers["ce_source"])
	}
}

func TestIncidentChangesReachKafkaAndSubscriptions(t *testing.T) {
	t.Parallel()
	broker := startFeedBroker(t, false)
	node := startSubscribedNode(t, broker.configure)
	endpoint := node.subscribe(pb.Subscription_INCIDENT)

	// The incident is raised as by another node: only the log tells this one.
	ledger, err := store.Open(t.Context(), node.Config.DB)
	require.NoError(t, err)
	writer, stopped := committer.New(ledger, node.Config.Log), make(chan struct{})
	go func() { writer.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() { <-stopped; require.NoError(t, ledger.Close()) })
	_, err = committer.Submit(t.Context(), writer, warehouse.Envelope{}, warehouse.NoteFaults{Seen: []warehouse.Sighting{{
		Fault: warehouse.Fault{Kind: warehouse.OrderMismatch, Reference: "o1"}, Context: warehouse.IncidentContext{Findings: []string{"private"}},
	}}})
	require.NoError(t, err)

	raised, changed := &pb.Incident{}, &pb.Incident{}
	first := endpoint.expect("incident.changed", raised)
	require.Equal(t, "o1", raised.GetReference())
	require.Nil(t, raised.GetContext())
	require.Equal(t, raised.GetId(), string(broker.consume(t, "entrepot.v1.incident", 1)[0].Key))

	servertest.Call(t, pb.NewIncidentServiceClient(node.GRPC).AcknowledgeIncident, &pb.AcknowledgeIncidentRequest{Id: raised.GetId(), Note: "seen"})
	for changed.GetNote() != "seen" {
		require.NotEqual(t, first, endpoint.expect("incident.changed", changed))
	}
	require.Equal(t, raised.GetId(), string(broker.consume(t, "entrepot.v1.incident", 2)[1].Key))
}
