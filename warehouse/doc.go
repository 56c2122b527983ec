// Package warehouse holds the rules of stock, and nothing else: no SQL, network, clock or randomness.
//
// A [Command] reads and writes rows through a [Tx], which keeps the changes in memory and hands them back as
// [Effects]. Whoever runs the Tx supplies the rows and the time, and makes the effects durable.
//
// A rule must obey two things. Rows are shared, so a slice inside one is cloned before it is changed. And a row
// that is not loaded yet reads as absent, after which the command runs again with it loaded: a rule that needs
// many rows therefore looks them all up before it refuses for the lack of one.
package warehouse
