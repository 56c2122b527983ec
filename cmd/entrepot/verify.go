package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type verifyCommand struct{ client }

func (verifyCommand) Help() string {
	return "Orders go on meanwhile. Kept somewhere else, the hash proves later that no earlier movement was rewritten."
}

func (c verifyCommand) Run(ctx context.Context, t terminal) error {
	result := &pb.VerifyLedgerResponse{}
	err := c.call(ctx, http.MethodPost, "/v1/ledger:verify", nil, &pb.VerifyLedgerRequest{}, result)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(t.out, result)
	} else {
		_, err = fmt.Fprintln(t.out, tellVerification(result))
	}
	if err == nil && !result.GetOk() {
		return errors.New("the ledger does not add up")
	}
	return err
}

func tellVerification(result *pb.VerifyLedgerResponse) string {
	told := []string{fmt.Sprintf("Replayed %d movements against %d levels.", result.GetSequence(), result.GetLevels())}
	for _, finding := range result.GetFindings() {
		told = append(told, "  "+printable(finding.GetSummary()))
	}
	if result.GetOk() {
		told[0] += " The ledger adds up."
	}
	if result.GetSequence() > 0 {
		told = append(told, "The last hash is "+printable(result.GetHash()))
	}
	return strings.Join(told, "\n")
}
