package warehouse

func (tx *Tx) setFrozen(place Place, frozen bool) {
	if level, found := get(tx, Level{Place: place}); found && level.Frozen != frozen {
		level.Frozen = frozen
		tx.putLevel(level)
	}
}

// Freeze stops a level from selling until it is rebuilt.
type Freeze struct{ GetLevel }

// Decide implements Command.
func (c Freeze) Decide(tx *Tx) error {
	level, err := c.Answer(tx)
	if err == nil {
		tx.setFrozen(level.Place, true)
	}
	return err
}
