package emit

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/gen/internal/check"
)

// top declares what ranks a stream's rows. It returns the statements that offer the local out, and the method that hands on the best.
func (e *emitter) top(s *check.Stream) (offer []jen.Code, rank string) {
	row := e.names.Type(s.Out.Type)
	top := e.rt("window", "Top").Types(row)
	field, compare := e.field(s.Out.Name+" top", top), e.names.Global(methodName("compare", s.Out.Name))
	def := []jen.Code{keyed("N", jen.Lit(s.Top.N)), keyed("Compare", jen.Id(compare)), keyed("Row", jen.Op("&").Add(e.w("Row")))}
	if check.HasPointers(s.Out.Type) {
		def = append(def, keyed("Clone", e.names.Qual(bingen.Path, "Cloner").Call(e.bin.Func(s.Out.Type))))
	}
	e.wiring = append(e.wiring, e.w(field).Op("=").Add(top).Values(def...))

	var orders []jen.Code
	for _, order := range s.Top.By {
		a, b := e.selector("a", order.Field), e.selector("b", order.Field)
		if order.Descending {
			a, b = b, a
		}
		if elem, isPointer := check.Deref(order.Field.Last().Type()); isPointer {
			orders = append(orders, e.rt("window", "ComparePointers").Call(a, b, e.comparer(elem)))
		} else {
			orders = append(orders, e.comparer(elem).Call(a, b))
		}
	}
	if len(orders) > 1 {
		orders = []jen.Code{e.names.Qual("cmp", "Or").Call(orders...)}
	}
	e.decls.Line().Line().Func().Id(compare).Params(e.local("a"), e.param("b", s.Out.Type)).Int().Block(jen.Return(orders...))

	out, place := e.local("out"), jen.Id("_")
	body := e.forward(s.Out, out)
	if s.Top.Rank != nil {
		place = e.local("rank")
		body = append([]jen.Code{e.selector("out", s.Top.Rank).Op("=").Add(e.convert(place, types.Typ[types.Int], s.Top.Rank.Last().Type()))}, body...)
	}
	loop := jen.For(jen.List(place, out).Op(":=").Range().Add(e.w(field)).Dot("Take"))
	rank = e.members.Global(methodName("rank", s.Out.Name))
	e.method(rank, "hands on the top rows of one window of streams."+s.Out.Name+".", nil, []jen.Code{loop.Block(body...)})

	offer, group := e.over("out").keyBytes(s.Top.Per)
	return append(offer, e.w(field).Dot("Offer").Call(group, e.local("key"), out)), rank
}

func (e *emitter) comparer(t types.Type) *jen.Statement {
	switch {
	case check.IsTime(t):
		return e.names.Qual("time", "Time").Dot("Compare")
	case check.Is(t, types.IsBoolean):
		return e.rt("window", "CompareBools")
	}
	return e.names.Qual("cmp", "Compare")
}
