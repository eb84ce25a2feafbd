/* The kernels of cuBLAS. Each serves every routine of one shape, whatever its matrices' forms. */

/* For a kernel with a work-item for each element of c. A work-group is part of one column. */
struct element {
	long row;
	long column;
	long batch;
};

struct element own_element(long rows, long columns)
{
	long parts = (rows + GROUP_SIZE - 1) / GROUP_SIZE;
	long group = get_group_id(0);

	return (struct element){ group % parts * GROUP_SIZE + get_local_id(0),
				 group / parts % columns, group / parts / columns };
}

#ifdef WITH_combine
/* The conditions do not change, so the compiler can make a loop for each case. */
void combine_lines(number alpha, struct line a, number beta, struct line b, struct line c,
		   long count, uint mode)
{
	for (long i = 0; i < count; i++) {
		number x = a.start[i * a.step];

		if (mode != MODE_COPY)
			x = scaled(alpha, x);
		if (!is_zero(beta))
			x += scaled(beta, b.start[i * b.step]);
		c.start[i * c.step] = x;
	}
}

/* c = alpha a + beta b. A work-item has a run of rows. */
KERNEL(combine, struct task)
{
	struct element own = own_element((task.c.rows + task.run - 1) / task.run, task.c.columns);
	long first = own.row * task.run;
	long end = min(first + task.run, task.c.rows);

	if (first >= end)
		return;

	struct matrix a = MEMBER(a, own.batch);
	struct matrix b = MEMBER(b, own.batch);
	struct matrix c = MEMBER(c, own.batch);
	number alpha = SCALAR(alpha);
	number beta = SCALAR(beta);
	bool reads_a = task.mode != MODE_USUAL || !is_zero(alpha);

	if (reads_a && is_plain(&a) && is_plain(&b) && is_plain(&c)) {
		combine_lines(alpha, line_down(&a, first, own.column), beta,
			      line_down(&b, first, own.column), line_down(&c, first, own.column),
			      end - first, task.mode);
		return;
	}
	for (long row = first; row < end; row++) {
		if (!is_stored(&c, row, own.column))
			continue;

		number x = reads_a ? load(&a, row, own.column) : from_real(0);

		if (task.mode != MODE_COPY)
			x = scaled(alpha, x);
		if (task.mode == MODE_USUAL)
			x += term(beta, &b, row, own.column);
		store(&c, row, own.column, x);
	}
}
#endif

#ifdef WITH_multiply
/* c = alpha a b + beta c */
KERNEL(multiply, struct task)
{
	struct element own = own_element(task.c.rows, task.c.columns);
	struct matrix a = MEMBER(a, own.batch);
	struct matrix b = MEMBER(b, own.batch);
	struct matrix c = MEMBER(c, own.batch);
	number alpha = SCALAR(alpha);
	number sum = from_real(0);

	if (own.row >= c.rows || !is_stored(&c, own.row, own.column))
		return;

	long2 span = is_zero(alpha) ? (long2)0 : row_span(&a, own.row);

	if (is_plain(&a) && is_plain(&b))
		sum = line_product(line_across(&a, own.row), line_down(&b, 0, own.column), span.y);
	else
		sum = inner_product(&a, own.row, &b, own.column, span);
	if (span.x < span.y)
		sum = scaled(alpha, sum);
	store(&c, own.row, own.column, sum + term(SCALAR(beta), &c, own.row, own.column));
}
#endif

#ifdef WITH_transform_pairs
/* At once, c = alpha c + beta b and b = gamma c + delta b. */
KERNEL(transform_pairs, struct task)
{
	long row = get_global_id(0);
	struct matrix b = MEMBER(b, 0);
	struct matrix c = MEMBER(c, 0);

	if (row >= c.rows)
		return;

	number x = load(&c, row, 0);
	number y = load(&b, row, 0);
	bool swaps = task.mode == MODE_SWAP;

	store(&c, row, 0, swaps ? y : scaled(SCALAR(alpha), x) + scaled(SCALAR(beta), y));
	store(&b, row, 0, swaps ? x : scaled(SCALAR(gamma), x) + scaled(SCALAR(delta), y));
}
#endif

#ifdef WITH_solve
/*
 * Take from a row of c its terms for the unknowns of BLOCK, which are known by now. The diagonal
 * is not among them.
 */
void substitute(const struct matrix *a, const struct matrix *c, long row, long column, long2 block)
{
	long2 span = row_span(a, row);

	span = (long2)(max(span.x, block.x), min(span.y, block.y));
	store(c, row, column, load(c, row, column) - inner_product(a, row, c, column, span));
}

/* Find the unknowns of BLOCK, of which no more than a group's size are left to find. */
void solve_block(const struct matrix *a, const struct matrix *c, long column, long2 block,
		 long2 reach, local number *latest)
{
	long row = block.x + get_local_id(0);
	number rest = row < block.y ? load(c, row, column) : from_real(0);

	for (long step = 0; step < block.y - block.x; step++) {
		long known = reach.x ? block.x + step : block.y - 1 - step;

		if (row == known) {
			rest = divided(rest, load(a, row, row));
			latest[step] = rest;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
		if (row != known && row < block.y && is_stored(a, row, known))
			rest -= times(load(a, row, known), latest[step]);
	}
	if (row < block.y)
		store(c, row, column, rest);
}

/*
 * Replace c by the x for which a x = alpha c, where a is triangular. A work-group has a column.
 * It goes by blocks, so that an element of c is rounded once for each, and not for each term.
 */
KERNEL(solve, struct task)
{
	local number latest[GROUP_SIZE];
	long column = get_group_id(0) % task.c.columns;
	long batch = get_group_id(0) / task.c.columns;
	struct matrix a = MEMBER(a, batch);
	struct matrix c = MEMBER(c, batch);
	number alpha = SCALAR(alpha);
	long2 reach = stored_place(&a, a.below, a.above);
	long count = is_zero(alpha) ? 0 : c.rows;

	for (long row = get_local_id(0); row < c.rows; row += GROUP_SIZE)
		store(&c, row, column, term(alpha, &c, row, column));
	for (long done = 0; done < count; done += GROUP_SIZE) {
		long2 block = (long2)(done, min(done + GROUP_SIZE, count));
		long2 rows;

		block = reach.x ? block : count - block.yx;
		rows = reach.x ? (long2)(block.y, min(block.y + reach.x, count))
			       : (long2)(max(block.x - reach.y, 0L), block.x);
		barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
		solve_block(&a, &c, column, block, reach, latest);
		barrier(CLK_GLOBAL_MEM_FENCE);
		for (long row = rows.x + get_local_id(0); row < rows.y; row += GROUP_SIZE)
			substitute(&a, &c, row, column, block);
	}
}
#endif

#ifdef WITH_factor
/* cuBLAS chooses pivots by this, unlike LAPACK. */
real modulus(number x)
{
	return hypot(real_part(x), imaginary_part(x));
}

long largest_below(const struct matrix *c, long step)
{
	long best = step;

	for (long row = step + 1; row < c->rows; row++)
		if (modulus(load(c, row, step)) > modulus(load(c, best, step)))
			best = row;
	return best;
}

void swap_rows(const struct matrix *c, long first, long second)
{
	for (long column = 0; column < c->columns; column++) {
		number x = load(c, first, column);

		store(c, first, column, load(c, second, column));
		store(c, second, column, x);
	}
}

void eliminate_below(const struct matrix *c, long step)
{
	for (long row = step + 1; row < c->rows; row++) {
		number factor = divided(load(c, row, step), load(c, step, step));

		store(c, row, step, factor);
		for (long column = step + 1; column < c->columns; column++)
			store(c, row, column,
			      load(c, row, column) - times(factor, load(c, step, column)));
	}
}

/* The LU factors of c, a work-item for each matrix. The pivots go to a, if any, and the status to
 * b. */
KERNEL(factor, struct task)
{
	long batch = get_global_id(0);
	global int *pivots = (global int *)(task.a.address + ORIGIN);
	int first_zero = 0;

	if (batch >= task.batch_count)
		return;

	struct matrix c = MEMBER(c, batch);

	for (long step = 0; step < c.rows; step++) {
		if (task.a.address) {
			long pivot = largest_below(&c, step);

			pivots[batch * c.rows + step] = pivot + 1;
			swap_rows(&c, step, pivot);
		}
		if (!is_zero(load(&c, step, step)))
			eliminate_below(&c, step);
		else if (!first_zero)
			first_zero = step + 1;
	}
	if (task.b.address)
		((global int *)(task.b.address + ORIGIN))[batch] = first_zero;
}
#endif

#ifdef WITH_reduce
/* It fits in PARTIAL_BYTES. */
struct partial {
	number value;
	long position; /* of the value, counted from 1, or 0 */
};

struct partial merged(struct partial a, struct partial b, uint mode)
{
	real x = real_part(a.value);
	real y = real_part(b.value);

	if (mode == MODE_DOT || mode == MODE_SUM)
		return (struct partial){ a.value + b.value, 0 };
	if (mode == MODE_NORM)
		return (struct partial){ from_real(hypot(x, y)), 0 };
	if (!a.position || !b.position)
		return a.position ? a : b;
	/* Else a NaN would hide all that follows it in one work-item's share. */
	if (isnan(x) != isnan(y))
		return isnan(x) ? b : a;
	if (x == y || isnan(x))
		return a.position < b.position ? a : b;
	return (mode == MODE_LARGEST ? y > x : y < x) ? b : a;
}

/* The rows that a work-item takes: next to each other on a CPU, and interleaved on a GPU. */
struct share {
	long first;
	long step;
	long end;
};

struct share own_share(long rows, long run)
{
	long count = (rows + get_global_size(0) - 1) / get_global_size(0);
	long first = get_global_id(0) * count;

	if (run == 1)
		return (struct share){ get_global_id(0), get_global_size(0), rows };
	return (struct share){ first, 1, min(first + count, rows) };
}

/* A vector has no band and no diagonal, so this does less than load. */
number vector_element(const struct matrix *m, long row)
{
	number x = read_global((global void *)m->address, m->first + row * m->row_step, m->storage);

	return m->flags & MATRIX_CONJUGATED ? conjugate(x) : x;
}

number reduced_term(const struct matrix *a, const struct matrix *b, long row, real unit, uint mode)
{
	number x = vector_element(a, row);

	if (mode == MODE_DOT)
		return times(x, vector_element(b, row));
	if (mode == MODE_SUM)
		return from_real(magnitude(x));
	x /= unit;
	return from_real(real_part(times(x, conjugate(x))));
}

/* For a norm, the sum of the squares of the elements, which are measured in UNIT. */
number own_sum(const struct matrix *a, const struct matrix *b, struct share share, real unit,
	       uint mode)
{
	struct total total = EMPTY_TOTAL;

	for (long row = share.first; row < share.end;) {
		long end = min(row + PART_LENGTH * share.step, share.end);
		number part = from_real(0);

		for (; row < end; row += share.step)
			part += reduced_term(a, b, row, unit, mode);
		total_add(&total, part);
	}
	return total.sum;
}

/* Scaling by its largest real number keeps the squares in range. */
real own_norm(const struct matrix *a, struct share share)
{
	real largest = 0;

	for (long row = share.first; row < share.end; row += share.step) {
		number x = fabs(vector_element(a, row));

		largest = fmax(largest, fmax(real_part(x), imaginary_part(x)));
	}
	if (largest == 0 || isinf(largest))
		largest = 1;
	return largest * sqrt(real_part(own_sum(a, a, share, largest, MODE_NORM)));
}

struct partial own_partial(const struct matrix *a, const struct matrix *b, struct share share,
			   uint mode)
{
	struct partial own = { from_real(0), 0 };

	if (mode == MODE_NORM)
		own.value = from_real(own_norm(a, share));
	else if (mode == MODE_DOT && share.step == 1 && is_plain(a) && is_plain(b))
		own.value = line_product(line_down(a, share.first, 0), line_down(b, share.first, 0),
					 share.end - share.first);
	else if (mode == MODE_DOT)
		own.value = own_sum(a, b, share, 1, MODE_DOT);
	else if (mode == MODE_SUM)
		own.value = own_sum(a, a, share, 1, MODE_SUM);
	else
		for (long row = share.first; row < share.end; row += share.step) {
			number size = from_real(magnitude(vector_element(a, row)));

			own = merged(own, (struct partial){ size, row + 1 }, mode);
		}
	return own;
}

void store_result(const struct matrix *c, struct partial result, uint index_size)
{
	if (index_size == sizeof(int))
		*(global int *)c->address = result.position;
	else if (index_size == sizeof(long))
		*(global long *)c->address = result.position;
	else
		store(c, 0, 0, result.value);
}

/* Reduce the vectors a and b to c. Several work-groups leave partial results for a second launch.
 */
KERNEL(reduce, struct task)
{
	global struct partial *partials = (global struct partial *)scratch;
	local struct partial shared[GROUP_SIZE];
	struct matrix a = MEMBER(a, 0);
	struct matrix b = MEMBER(b, 0);
	struct matrix c = MEMBER(c, 0);
	struct partial own = { from_real(0), 0 };

	if (!task.partial_count)
		own = own_partial(&a, &b, own_share(a.rows, task.run), task.mode);
	for (long i = get_local_id(0); i < task.partial_count; i += GROUP_SIZE)
		own = merged(own, partials[i], task.mode);
	shared[get_local_id(0)] = own;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) != 0)
		return;
	/* In pairs, which rounds least. */
	for (int count = GROUP_SIZE / 2; count; count /= 2)
		for (int i = 0; i < count; i++)
			shared[i] = merged(shared[i], shared[count + i], task.mode);
	own = shared[0];
	if (get_num_groups(0) > 1)
		partials[get_group_id(0)] = own;
	else
		store_result(&c, own, task.result_size);
}
#endif
