package console

import "encoding/json"

// chart is figures over time, as the script hands them to uPlot.
type chart struct {
	// Times are in seconds since 1970.
	Times  []float64 `json:"times"`
	Series []series  `json:"series"`
	Bars   bool      `json:"bars"`
}

type series struct {
	Label string `json:"label"`
	Tone  tone   `json:"tone"`
	// Values has one for each time. It is nil where nothing is known.
	Values []*int32 `json:"values"`
}

// JSON is for an attribute, where the template escapes it.
func (c *chart) JSON() (string, error) {
	encoded, err := json.Marshal(c)
	return string(encoded), err
}
