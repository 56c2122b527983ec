package warehouse

import "cmp"

// FileSettings says how to read a warehouse's stock files. Whatever is empty is told from the file.
type FileSettings struct {
	Layout          string `json:"layout,omitempty"`
	Encoding        string `json:"encoding,omitempty"`
	Sheet           string `json:"sheet,omitempty"`
	DecimalMark     string `json:"decimal_mark,omitempty"`
	SKUColumn       string `json:"sku_column,omitempty"`
	QuantityColumn  string `json:"quantity_column,omitempty"`
	WarehouseColumn string `json:"warehouse_column,omitempty"`
	UnitCostColumn  string `json:"unit_cost_column,omitempty"`
	Basis           Basis  `json:"basis,omitempty"`
	TimeZone        string `json:"time_zone,omitempty"`
}

// Over fills in what is empty from the remembered settings, which may be nil. To name a layout is to say that the file
// is of another kind, so only the remembered time zone holds for it.
func (s FileSettings) Over(remembered *FileSettings) FileSettings {
	r := cmp.Or(remembered, &FileSettings{})
	if s.Layout != "" {
		r = &FileSettings{TimeZone: r.TimeZone}
	}
	return FileSettings{
		cmp.Or(s.Layout, r.Layout), cmp.Or(s.Encoding, r.Encoding), cmp.Or(s.Sheet, r.Sheet), cmp.Or(s.DecimalMark, r.DecimalMark),
		cmp.Or(s.SKUColumn, r.SKUColumn), cmp.Or(s.QuantityColumn, r.QuantityColumn),
		cmp.Or(s.WarehouseColumn, r.WarehouseColumn), cmp.Or(s.UnitCostColumn, r.UnitCostColumn),
		cmp.Or(s.Basis, r.Basis), cmp.Or(s.TimeZone, r.TimeZone),
	}
}

// Check refuses settings that cannot be stored. Whether they name a real layout or encoding is for a reader to say.
func (s FileSettings) Check() error {
	return cmp.Or(
		checkText("layout", s.Layout), checkText("encoding", s.Encoding), checkText("sheet", s.Sheet),
		checkText("decimal_mark", s.DecimalMark), checkText("sku_column", s.SKUColumn), checkText("quantity_column", s.QuantityColumn),
		checkText("warehouse_column", s.WarehouseColumn), checkText("unit_cost_column", s.UnitCostColumn),
		checkOneOf("basis", cmp.Or(s.Basis, OnHand), OnHand, NetOfPicking), checkText("time_zone", s.TimeZone),
	)
}

func (w *Warehouse) setFileSettings(given *FileSettings) error {
	if given == nil {
		return nil
	}
	if w.FileSettings = given; *given == (FileSettings{}) {
		w.FileSettings = nil
	}
	return given.Check()
}

// RememberFileSettings replaces a warehouse's file settings, and leaves its others alone.
type RememberFileSettings struct {
	Nothing
	Warehouse Name
	Settings  FileSettings
}

// Decide implements Command.
func (c RememberFileSettings) Decide(tx *Tx) error {
	home, err := tx.workplace(c.Warehouse)
	if err := cmp.Or(err, home.setFileSettings(&c.Settings)); err != nil {
		return err
	}
	tx.put(home)
	return nil
}
