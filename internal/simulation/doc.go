// Package simulation holds only tests. They run the real committer, caches, followers and compensations of several
// nodes on a real SQLite file, and a seed decides everything else: the commands, the order of all calls to the store,
// and which of those fail. See docs/proofs.md.
package simulation
