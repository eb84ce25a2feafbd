/* The modifiers that choose among the rows of operations.def, spelled as in PTX. */
#ifndef COCL_TRANSLATE_MODIFIERS_H
#define COCL_TRANSLATE_MODIFIERS_H

/* clang-format off */
#define FOR_EACH_ROUNDING(M) \
	M(rn) M(rz) M(rm) M(rp) M(rna) M(odd) M(rni) M(rzi) M(rmi) M(rpi) M(approx) M(full)

/* lo and hi also name the halves of a product. */
#define FOR_EACH_COMPARISON(M) \
	M(eq) M(ne) M(lt) M(le) M(gt) M(ge) M(lo) M(ls) M(hi) M(hs) \
	M(equ) M(neu) M(ltu) M(leu) M(gtu) M(geu) M(num) M(nan) \
	M(finite) M(infinite) M(number) M(notanumber) M(normal) M(subnormal)

#define FOR_EACH_ATOMIC_KIND(M) \
	M(add) M(add_flushing) M(min) M(max) M(and) M(or) M(xor) M(exch) M(cas) M(inc) M(dec) M(arrive)

#define FOR_EACH_MODIFIER(M) \
	FOR_EACH_ROUNDING(M) FOR_EACH_COMPARISON(M) FOR_EACH_ATOMIC_KIND(M) \
	M(ftz) M(noftz) M(sat) M(satfinite) M(relu) M(NaN) \
	M(l) M(r) M(clamp) M(wrap) M(shiftamt) M(nibbles) M(f4e) M(b4e) M(rc8) M(rc16) M(ecl) M(ecr)
/* clang-format on */

#define MODIFIER_ID(name) MODIFIER_##name,
enum modifier {
	MODIFIER_none,
	FOR_EACH_MODIFIER(MODIFIER_ID) MODIFIER_COUNT
};
#undef MODIFIER_ID

/* That of MODIFIER_none is empty. */
extern const char *const modifier_names[MODIFIER_COUNT];

#endif
