package server_test

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

const kafkaPassword = "s3cret"

// startGuardedBroker starts one that wants TLS, a client's certificate and SASL. It returns the settings that get
// past the first two, and a client that is signed in.
func startGuardedBroker(t *testing.T, mechanism string) (func(*server.Config), *kgo.Client) {
	donor, certFile, keyFile := loopbackCertificate(t)
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1), kfake.SeedTopics(1, feedTopic, "orders"),
		kfake.TLS(&tls.Config{Certificates: donor.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert}),
		kfake.EnableSASL(), kfake.Superuser(mechanism, "entrepot", kafkaPassword), kfake.Superuser("PLAIN", "shop", kafkaPassword),
	)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	trusted := x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	shop, err := kgo.NewClient(
		kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DisableClientMetrics(), kgo.DefaultProduceTopic("orders"), kgo.ConsumeTopics(feedTopic),
		kgo.DialTLSConfig(&tls.Config{RootCAs: trusted, Certificates: donor.TLS.Certificates}),
		kgo.SASL(plain.Auth{User: "shop", Pass: kafkaPassword}.AsMechanism()),
	)
	require.NoError(t, err)
	t.Cleanup(shop.Close)
	return func(c *server.Config) {
		c.Kafka, c.KafkaCA, c.KafkaCert, c.KafkaKey = cluster.ListenAddrs(), certFile, certFile, keyFile
	}, shop
}

func TestKafkaIsWrittenAndReadOverTLSAndSASL(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			brokers, shop := startGuardedBroker(t, mechanism)
			n := startReconciled(t, func(c *server.Config) {
				brokers(c)
				c.KafkaSASL, c.KafkaUser, c.KafkaPassword, c.EventsTopic = strings.ToLower(mechanism), "entrepot", kafkaPassword, "orders"
			})
			n.Adjust("sz", "MUG", 5)
			published := shop.PollRecords(feedContext(t), 1)
			require.NoError(t, published.Err())
			require.Equal(t, "MUG", string(published.Records()[0].Key))

			missed := kgo.StringRecord(`{"eventId": "e1", "eventType": "ORDER_CREATED", "productId": "MUG", "orderId": "o1", "quantity": 2}`)
			require.NoError(t, shop.ProduceSync(feedContext(t), missed).FirstErr())
			servertest.Eventually(t, "the missed order is reserved", func() bool { return n.Sellable("MUG") == 3 })
		})
	}
}

// logWatch notes whether a text has been logged.
type logWatch struct {
	text string
	seen atomic.Bool
}

func (w *logWatch) Write(line []byte) (int, error) {
	if strings.Contains(string(line), w.text) {
		w.seen.Store(true)
	}
	return len(line), nil
}

func TestABrokerThatCannotBeTrustedIsLoggedWithTheCause(t *testing.T) {
	t.Parallel()
	brokers, _ := startGuardedBroker(t, "PLAIN")
	log := &logWatch{text: "failed to verify certificate"}
	n := servertest.Start(t, brokers, func(c *server.Config) { c.KafkaCA, c.Log = "", slog.New(slog.NewTextHandler(log, nil)) })
	n.Warehouses().Adjust("sz", "MUG", 5)
	servertest.Eventually(t, "the cause is logged", log.seen.Load)
}

func TestBadKafkaSettingsAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	defaults := servertest.Start(t).Config
	_, certFile, keyFile := loopbackCertificate(t)
	for cause, spoil := range map[string]func(*server.Config){
		"give all three": func(c *server.Config) { c.KafkaUser, c.KafkaPassword = "entrepot", kafkaPassword },
		"use PLAIN": func(c *server.Config) {
			c.KafkaSASL, c.KafkaUser, c.KafkaPassword = "GSSAPI", "entrepot", kafkaPassword
		},
		"cannot be read":     func(c *server.Config) { c.KafkaCA = certFile + ".missing" },
		"no PEM certificate": func(c *server.Config) { c.KafkaCA = keyFile },
		"and its key":        func(c *server.Config) { c.KafkaCert = certFile },
	} {
		config := defaults
		spoil(&config)
		config.Kafka = []string{"127.0.0.1:1"}
		_, err := server.Start(t.Context(), config)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), kafkaPassword)
	}
}
