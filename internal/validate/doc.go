// Package validate finds the fields that the API server would refuse or drop. It covers what
// bears on scheduling, and the commonest other mistakes.
//
// Object checks one object as it is created, and Update a change to one. The methods of checker
// are named after the part of the API that they check, and take that part's field and value.
// checker.go records faults, values.go and names.go check single values, and features.go
// checks what depends on the Kubernetes version.
package validate
