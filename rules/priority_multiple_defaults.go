package rules

var priorityMultipleDefaults = rule{
	id:         "priority-multiple-defaults",
	summary:    "A second PriorityClass sets globalDefault.",
	severities: onlyError,
	explanation: `
		A cluster has at most one default PriorityClass. The API server refuses whichever is created second, so the
		order of the files decides which one applies. The inventory's classes count as already existing.`,
	example: example{
		documents: documents{
			priorityClass("standard", "value: 1000\nglobalDefault: true"),
			priorityClass("batch", "value: -100\nglobalDefault: true #-"),
		},
	},
	check: checkSingleDefault,
}

func checkSingleDefault(p *pass) {
	for _, c := range p.PriorityClasses.All {
		first := c.SecondTo
		if first == nil {
			continue
		}
		p.reportRefusedClass(c, draft{
			at:      inClass(c, "globalDefault", "a second default"),
			related: []fieldRef{inClass(first, "globalDefault", "the first default")},
			message: first.Name + " is already the global default, and there can be only one",
			remedy:  "remove globalDefault from one of the two",
		})
	}
}
