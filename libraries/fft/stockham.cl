/* The kernels of stockham.c. REAL is float or double. */
#define JOIN_WORDS(a, b) a##b
#define JOIN(a, b) JOIN_WORDS(a, b)

typedef JOIN(REAL, 2) number;

/* WIDTH reals: the complex numbers at one place of neighbouring sequences. */
typedef JOIN(REAL, WIDTH) numbers;
#define LANES (WIDTH / 2)

numbers times_i(numbers x)
{
	numbers turned;

	turned.even = -x.odd;
	turned.odd = x.even;
	return turned;
}

numbers times(numbers x, number factor)
{
	return x * factor.x + times_i(x) * factor.y;
}

#ifdef WITH_pass
#define UNROLLED _Pragma("unroll")

#if RADIX % 2
/* Results k and -k have the same terms, but for the sign of their sines. */
#define PLACE_OF(k) (k)

__attribute__((always_inline)) void butterfly(numbers *x, const number *roots)
{
	numbers first = x[0];
	numbers sums[RADIX / 2 + 1];
	numbers differences[RADIX / 2 + 1];

	UNROLLED for (int i = 1; i <= RADIX / 2; i++) {
		sums[i] = x[i] + x[RADIX - i];
		differences[i] = times_i(x[i] - x[RADIX - i]);
		x[0] += sums[i];
	}
	UNROLLED for (int k = 1; k <= RADIX / 2; k++) {
		numbers by_cosines = first;
		numbers by_sines = 0;

		UNROLLED for (int i = 1; i <= RADIX / 2; i++) {
			by_cosines += sums[i] * roots[i * k % RADIX].x;
			by_sines += differences[i] * roots[i * k % RADIX].y;
		}
		x[k] = by_cosines + by_sines;
		x[RADIX - k] = by_cosines - by_sines;
	}
}
#else
/* Halving, for a radix of up to 8, leaves each result at the place with its bits reversed. */
#define PLACE_OF(k) (((k) & 1) * RADIX / 2 + ((k) & 2) * RADIX / 8 + ((k) & 4) * RADIX / 32)

__attribute__((always_inline)) void halve(numbers *x, const number *roots, int gap)
{
	UNROLLED for (int i = 0; i < RADIX; i++) {
		if (!gap || i & gap)
			continue;

		int power = i % gap * RADIX / (2 * gap);
		numbers difference = x[i] - x[i + gap];

		x[i] += x[i + gap];
		if (4 * power == RADIX)
			difference = -times_i(difference);
		else if (power)
			difference = times(difference, roots[power]);
		x[i + gap] = difference;
	}
}

__attribute__((always_inline)) void butterfly(numbers *x, const number *roots)
{
	halve(x, roots, RADIX / 2);
	halve(x, roots, RADIX / 4);
	halve(x, roots, RADIX / 8);
}
#endif

/*
 * From [outer][RADIX][part][inner] to [outer][part][RADIX][inner]: RADIX times as many sequences,
 * whose transforms are those of the longer ones. If LANES does not divide inner, the last two
 * butterflies of a row overlap.
 */
KERNEL(pass, struct pass)
{
	const global number *table = (const global number *)scratch + task.roots;
	long inner = task.from.inner;
	long part = task.from.length / RADIX;
	long first = get_global_id(0) * PASS_RUN;
	long per_row = (inner + LANES - 1) / LANES;
	long column = first % per_row * LANES;
	long row = first / per_row % part;
	long outer = first / per_row / part;
	number roots[RADIX];

	UNROLLED for (int k = 0; k < RADIX; k++)
		roots[k] = table[k * part * task.root_step];
	for (int done = 0; done < PASS_RUN && outer < task.from.outer; done++) {
		global number *start = (global number *)scratch + outer * task.from.length * inner +
				       (column + LANES < inner ? column : inner - LANES);
		const global number *from = start + task.from.start + row * inner;
		global number *to = start + task.to + row * RADIX * inner;
		numbers x[RADIX];

		UNROLLED for (int k = 0; k < RADIX; k++)
			x[k] = JOIN(vload, WIDTH)(0, (const global REAL *)(from + k * part * inner));
		butterfly(x, roots);
		UNROLLED for (int k = 0; k < RADIX; k++) {
			numbers result = x[PLACE_OF(k)];

			if (k && row)
				result = times(result, table[k * row * task.root_step]);
			JOIN(vstore, WIDTH)(result, 0, (global REAL *)(to + k * inner));
		}
		column += LANES;
		if (column < inner)
			continue;
		column = 0;
		if (++row < part)
			continue;
		row = 0;
		outer++;
	}
}
#endif

#ifdef WITH_modulate
KERNEL(modulate, struct modulation)
{
	global number *all = (global number *)scratch;
	long first = get_global_id(0) * MODULATION_RUN;
	long column = first % task.to.inner;
	long row = first / task.to.inner % task.to.length;
	long outer = first / task.to.inner / task.to.length;
	number signs = (number)(1, task.is_conjugated ? -1 : 1);

	for (int done = 0; done < MODULATION_RUN && outer < task.to.outer; done++) {
		long from = (outer * task.from.length + row) * task.from.inner + column;

		all[task.to.start + first + done] =
			row < task.from.length
				? times(all[task.from.start + from] * signs, all[task.factors + row])
				: 0;
		if (++column < task.to.inner)
			continue;
		column = 0;
		if (++row < task.to.length)
			continue;
		row = 0;
		outer++;
	}
}
#endif
