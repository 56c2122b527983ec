package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// kafkaConfig says how the brokers are reached, for publishing and for reading alike.
type kafkaConfig struct {
	Kafka         []string `placeholder:"HOST:PORT" help:"Kafka brokers. Every movement and incident is published to them."`
	KafkaTLS      bool     `name:"kafka-tls" help:"Reach the brokers over TLS. --kafka-ca and --kafka-cert imply it."`
	KafkaCA       string   `name:"kafka-ca" placeholder:"FILE" help:"PEM certificates that vouch for the brokers, in place of the system's."`
	KafkaCert     string   `placeholder:"FILE" help:"A PEM certificate chain, for brokers that ask clients for one."`
	KafkaKey      string   `placeholder:"FILE" help:"That certificate's PEM private key."`
	KafkaSASL     string   `name:"kafka-sasl" placeholder:"MECHANISM" help:"Sign in to the brokers by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	KafkaUser     string   `placeholder:"NAME" help:"The user of --kafka-sasl."`
	KafkaPassword string   `placeholder:"PASSWORD" help:"That user's password."`
}

// kafkaOptions returns what every Kafka client of the node has in common.
func (c kafkaConfig) kafkaOptions() ([]kgo.Opt, error) {
	// The client would take a URL for a host's name, and log it with any password that it holds.
	if slices.ContainsFunc(c.Kafka, func(broker string) bool { return strings.ContainsAny(broker, "/@") }) {
		return nil, errors.New("--kafka must give each broker as host:port, with no scheme, user or path")
	}
	// Closing a client would wait for a last push of its metrics.
	options := []kgo.Opt{kgo.SeedBrokers(c.Kafka...), kgo.ClientID("entrepot"), kgo.DisableClientMetrics()}
	if err := kgo.ValidateOpts(options...); err != nil {
		return nil, fmt.Errorf("--kafka must give each broker as host:port: %w", err)
	}
	if c.KafkaTLS || c.KafkaCA+c.KafkaCert+c.KafkaKey != "" {
		secure, err := c.kafkaTLS()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(secure))
	}
	if c.KafkaSASL+c.KafkaUser+c.KafkaPassword != "" {
		mechanism, err := c.kafkaMechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (c kafkaConfig) kafkaTLS() (*tls.Config, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.KafkaCA != "" {
		authorities, err := os.ReadFile(c.KafkaCA)
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca cannot be read: %w", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("--kafka-ca names %s, which holds no PEM certificate", c.KafkaCA)
		}
	}
	if c.KafkaCert+c.KafkaKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.KafkaCert, c.KafkaKey)
		if err != nil {
			return nil, fmt.Errorf("--kafka-cert and --kafka-key must name a PEM certificate and its key: %w", err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	return secure, nil
}

func (c kafkaConfig) kafkaMechanism() (sasl.Mechanism, error) {
	if c.KafkaSASL == "" || c.KafkaUser == "" || c.KafkaPassword == "" {
		return nil, errors.New("--kafka-sasl, --kafka-user and --kafka-password go together: give all three")
	}
	switch strings.ToUpper(c.KafkaSASL) {
	case "PLAIN":
		return plain.Auth{User: c.KafkaUser, Pass: c.KafkaPassword}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: c.KafkaUser, Pass: c.KafkaPassword}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: c.KafkaUser, Pass: c.KafkaPassword}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("--kafka-sasl is %q: use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", c.KafkaSASL)
}
