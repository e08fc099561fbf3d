package loader

// LoadWith is LoadContext with another table of sources.
var LoadWith = loadWith
