package manifest

// Unit is what is deployed together. It is opaque because loader exports it;
// code in this module reads it with UnitContents.
type Unit struct{ contents Contents }

// Contents is what a Unit holds.
type Contents struct {
	Name string
	// Objects are those to check, each identity once, in a stable order.
	Objects []*Object
	// Shared are the cluster-scoped objects that other units define. They are
	// visible here, but checked there.
	Shared []*Object
	// Incomplete is set when the unit also deploys something that could not
	// be read, such as a remote chart or a file that does not parse.
	Incomplete bool
	// Assumption, if set, is what the whole unit rests on.
	Assumption string
	// Live is set for a unit with no objects, which stands for what runs in the inventory.
	Live bool
}

// NewUnit seals contents in a handle.
func NewUnit(contents Contents) *Unit { return &Unit{contents} }

// UnitContents opens a handle.
func UnitContents(u *Unit) *Contents { return &u.contents }

// Name is the unit's path, or the name of its environment or GitOps object.
func (u *Unit) Name() string { return u.contents.Name }
