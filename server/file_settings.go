package server

import (
	"net/url"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/importer"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/pickup"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func fileSettingsOf(s *pb.FileSettings) *warehouse.FileSettings {
	if s == nil {
		return nil
	}
	return &warehouse.FileSettings{
		Layout: s.GetLayout(), Encoding: s.GetEncoding(), Sheet: s.GetSheet(), DecimalMark: s.GetDecimalMark(),
		SKUColumn: s.GetSkuColumn(), QuantityColumn: s.GetQuantityColumn(), WarehouseColumn: s.GetWarehouseColumn(),
		UnitCostColumn: s.GetUnitCostColumn(), Basis: word[warehouse.Basis](s.GetBasis()), TimeZone: s.GetTimeZone(),
	}
}

func checkFileSettings(settings *warehouse.FileSettings) error {
	if settings == nil {
		return nil
	}
	return refusalOfFile(importer.CheckSettings(*settings))
}

func showFileSettings(s *warehouse.FileSettings) *pb.FileSettings {
	if s == nil {
		return nil
	}
	return &pb.FileSettings{
		Layout: s.Layout, Encoding: s.Encoding, Sheet: s.Sheet, DecimalMark: s.DecimalMark, SkuColumn: s.SKUColumn,
		QuantityColumn: s.QuantityColumn, WarehouseColumn: s.WarehouseColumn, UnitCostColumn: s.UnitCostColumn,
		Basis: showBasis(s.Basis), TimeZone: s.TimeZone,
	}
}

func syncSourceOf(source *pb.SyncSource) *warehouse.SyncSource {
	if source == nil {
		return nil
	}
	return &warehouse.SyncSource{
		URL: source.GetUrl(), Folder: source.GetFolder(), Interval: source.GetInterval().AsDuration(),
		Complete: source.GetComplete(), CreateSKUs: source.GetCreateSkus(),
	}
}

// hiddenPath stands for all of a URL that follows its host.
const hiddenPath = "/…"

func (s *Server) checkSyncSource(source *warehouse.SyncSource) (err error) {
	switch {
	case source == nil:
	case strings.HasSuffix(source.URL, hiddenPath):
		return warehouse.Refuse(warehouse.Invalid, "sync.url is the shortened form that answers show: give the whole URL, or leave sync out to keep it")
	case source.URL != "":
		err = outbound.CheckURL(source.URL)
	case source.Folder != "":
		_, err = pickup.Within(s.config.SyncRoot, source.Folder)
	}
	if err != nil {
		return warehouse.Refuse(warehouse.Invalid, "sync: %v", err)
	}
	return nil
}

func showSyncSource(source *warehouse.Sync) *pb.SyncSource {
	if source == nil {
		return nil
	}
	shown := &pb.SyncSource{Folder: source.Folder, Interval: showDuration(source.Interval), Complete: source.Complete, CreateSkus: source.CreateSKUs}
	if address, err := url.Parse(source.URL); err == nil && source.URL != "" {
		shown.Url = address.Scheme + "://" + address.Host + hiddenPath
	}
	return shown
}

func showSyncStatus(status *warehouse.Sync) *pb.SyncStatus {
	if status == nil {
		return nil
	}
	return &pb.SyncStatus{
		AttemptTime: showTime(status.AttemptTime), DueTime: showTime(status.DueTime), FileTime: showTime(status.Applied.Time),
		Failure: status.Failure, Failures: units(status.Failures),
	}
}
