package server

import "log/slog"

// Config holds a node's settings. Its tags define the flags of "entrepot serve", and the defaults of those flags.
type Config struct {
	DB          string   `name:"db" default:"entrepot.db" help:"A SQLite file, postgres://… or mysql://…"`
	HTTPAddr    string   `name:"http-addr" default:"127.0.0.1:8080" help:"Where to serve REST, callbacks and the console."`
	GRPCAddr    string   `name:"grpc-addr" default:"127.0.0.1:9090" help:"Where to serve gRPC."`
	AdminKey    string   `placeholder:"KEY" help:"The key with every right, of 16 characters or more. By default it is made at the first start, and shown once."`
	Currency    string   `placeholder:"CNY" help:"The currency of the books, fixed at the first start."`
	TimeZone    string   `placeholder:"Asia/Shanghai" help:"The time zone of the books, fixed at the first start."`
	TLSCert     string   `name:"tls-cert" placeholder:"FILE" help:"A PEM certificate chain. With --tls-key, both listeners use TLS."`
	TLSKey      string   `name:"tls-key" placeholder:"FILE" help:"The certificate's PEM private key."`
	CORSOrigins []string `name:"cors-origin" placeholder:"URL" help:"Let pages from these origins call the REST API; * means any."`
	PublicStock bool     `help:"Let anyone read what is sellable, and nothing else, without a key."`

	AllowPrivateAddresses bool `help:"Let the URLs of stock files and subscriptions point at private and loopback addresses."`

	syncConfig         `embed:"" group:"Stock from outside"`
	supplierConfig     `embed:"" group:"Stock from outside"`
	redisConfig        `embed:"" group:"Redis and rate limits"`
	rateLimitConfig    `embed:"" group:"Redis and rate limits"`
	kafkaConfig        `embed:"" group:"Change feed"`
	feedConfig         `embed:"" group:"Change feed"`
	reconcilerConfig   `embed:"" group:"Recovery"`
	compensationConfig `embed:"" group:"Recovery"`
	telemetryConfig    `embed:"" group:"Telemetry"`

	// Log is slog's default logger if nil.
	Log *slog.Logger `kong:"-"`

	// capacity is defaultCapacity unless a test has lowered it.
	capacity capacity
}
