package server

import (
	"context"
	"net/url"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/ali1688"
	"github.com/entrepot-inventory/entrepot/internal/inbox"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const pushInterval = 200 * time.Millisecond

// supplierConfig holds the settings for messages from suppliers.
type supplierConfig struct {
	Ali1688Secret string `name:"ali1688-secret" env:"ENTREPOT_ALI1688_SECRET" placeholder:"SECRET" help:"The secret of the 1688 app that pushes to /webhooks/1688."`
}

var errPushSignature = warehouse.Refuse(warehouse.Unauthenticated,
	"_aop_signature does not hold: post the form fields message and _aop_signature, and start the service with the app's secret as --ali1688-secret")

// addSuppliers applies pushes on every node, so that none waits for a lease. A node without the secret takes no
// pushes, and seldom looks for those that others have left.
func (s *Server) addSuppliers(context.Context) error {
	interval := pushInterval
	if s.config.Ali1688Secret == "" {
		interval = time.Minute
	}
	s.every("apply 1688's messages", interval, s.inbox().ApplyPending)
	return nil
}

func (s *Server) inbox() inbox.Inbox {
	return inbox.Inbox{Store: s.store, Committer: s.committer, Log: s.log}
}

func (s callbackService) ReceivePush(ctx context.Context, r *pb.ReceivePushRequest) (*emptypb.Empty, error) {
	// A field that cannot be read is left out, and then the signature decides.
	form, _ := url.ParseQuery(string(r.GetForm()))
	message, err := ali1688.Verify(s.config.Ali1688Secret, form)
	if err != nil {
		return nil, errPushSignature
	}
	return &emptypb.Empty{}, s.intake.Put(ctx, printable([]byte(message), len(message)))
}

func (s callbackService) ApplyCallback(ctx context.Context, r *pb.ApplyCallbackRequest) (*pb.Callback, error) {
	query := warehouse.GetCallback{Key: warehouse.ID(r.GetId())}
	callback, err := ask(ctx, s.Server, query)
	if err == nil {
		err = s.inbox().ApplyAgain(ctx, callback)
	}
	if err != nil {
		return nil, err
	}
	return read(ctx, s.Server, query, showCallback)
}
