package rules

import "fmt"

var priorityMultipleDefaults = rule{
	id:         "priority-multiple-defaults",
	summary:    "A second PriorityClass sets globalDefault.",
	severities: onlyError,
	explanation: `
		A cluster has at most one default class. The API server refuses whichever comes second, so which one applies
		depends on the order of the files. The inventory's classes count as already there.`,
	example: example{
		documents: documents(
			class("standard", "value: 1000\nglobalDefault: true"),
			class("batch", "value: -100\nglobalDefault: true #-"),
		),
	},
	check: func(p *pass) {
		for _, c := range p.PriorityClasses.All {
			if first := c.SecondTo; first != nil {
				p.refuseClass(c, inClass(c, "globalDefault", "a second default"),
					fmt.Sprintf("%s is the global default already, and there can be only one", first.Name),
					"remove globalDefault from one of the two", inClass(first, "globalDefault", "the first default"))
			}
		}
	},
}
