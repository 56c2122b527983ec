package server

// Capacity is what a node's clients may hold.
type Capacity = capacity

// WithCapacity lowers some of a node's limits to what a test can reach.
func WithCapacity(lower func(*Capacity)) func(*Config) {
	return func(c *Config) {
		c.capacity = defaultCapacity
		lower(&c.capacity)
	}
}
