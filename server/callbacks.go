package server

import (
	"context"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/inbox"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const callbackCheckInterval = 500 * time.Millisecond

type callbackService struct {
	pb.UnimplementedCallbackServiceServer
	*Server
	intake *inbox.Intake
}

func (s *Server) addCallbacks(context.Context) error {
	register(s, &pb.CallbackService_ServiceDesc, callbackService{Server: s, intake: &inbox.Intake{Store: s.store}}, pb.NewCallbackServiceClient, pb.RegisterCallbackServiceHandlerClient, map[string]rights{
		"ReceiveCallback": anyone, "ReceivePush": anyone, "ApplyCallback": admin, "GetCallback": reader, "ListCallbacks": reader,
	})
	s.onLeader("check the levels that callbacks changed", callbackCheckInterval, s.checkCallbacks)
	return nil
}

func (s *Server) checkCallbacks(ctx context.Context) error {
	for {
		checked, err := audit.Callbacks(ctx, s.store)
		if err != nil || len(checked) == 0 {
			return err
		}
		for _, callback := range checked {
			if len(callback.Findings) > 0 {
				s.log.Error("levels do not add up after a callback", "callback", callback.Key, "findings", callback.Findings)
			}
		}
		if _, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, warehouse.NoteChecks{Checked: checked}); err != nil {
			return err
		}
	}
}

func (s callbackService) GetCallback(ctx context.Context, r *pb.GetCallbackRequest) (*pb.Callback, error) {
	return read(ctx, s.Server, warehouse.GetCallback{Key: warehouse.ID(r.GetId())}, showCallback)
}

func (s callbackService) ListCallbacks(ctx context.Context, r *pb.ListCallbacksRequest) (*pb.ListCallbacksResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Callbacks, store.CallbackFilter{
		Warehouse: given.warehouse(r.GetWarehouse()), Type: string(given.id("type", r.GetType())),
		Outcome: word[warehouse.Outcome](r.GetOutcome()), Check: word[warehouse.Check](r.GetCheck()),
	})
	return &pb.ListCallbacksResponse{Callbacks: each(rows, showCallback), NextPageToken: next}, err
}

func showCallback(c warehouse.Callback) *pb.Callback {
	return &pb.Callback{
		Id: c.Key, MessageId: string(c.MessageID), Warehouse: string(c.Warehouse), Type: c.Type, Body: c.Body,
		Outcome: enum[pb.Callback_Outcome](pb.Callback_Outcome_value, c.Outcome), Reason: string(c.Reason), Message: c.Message,
		Check: enum[pb.Callback_Check](pb.Callback_Check_value, c.Check), Findings: c.Findings, CreateTime: showTime(c.CreateTime),
	}
}
