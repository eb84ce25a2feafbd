/* Copy a signal to or from scratch memory, where it is complex, whole and without gaps. */

long index_of(const struct signal *signal, long batch, long3 place)
{
	return batch * signal->batch_step + place.x * signal->steps[0] +
	       place.y * signal->steps[1] + place.z * signal->steps[2];
}

/* The place of one of all the points along the three axes, and in the batch. */
long4 place_of(long point, long3 lengths)
{
	long row = point / lengths.x;
	long plane = row / lengths.y;
	long batch = plane / lengths.z;

	return (long4)(point - row * lengths.x, row - plane * lengths.y, plane - batch * lengths.z,
		       batch);
}

void convert_point(const struct signal *signal, global REAL *given, global COMPLEX *own,
		   long3 lengths, long batch, long3 place)
{
	bool is_implied = signal->form == SIGNAL_HALF_SPECTRUM && place.x > lengths.x / 2;
	COMPLEX signs = (COMPLEX)(1, is_implied != signal->is_conjugated ? -1 : 1);

	if (is_implied && signal->is_output)
		return;
	/* A real signal's spectrum at -k is the conjugate of that at k. */
	if (is_implied)
		place = select(lengths - place, place, place == 0);

	long index = index_of(signal, batch, place);

	if (signal->form == SIGNAL_REAL && signal->is_output)
		given[index] = own->x;
	else if (signal->form == SIGNAL_REAL)
		*own = (COMPLEX)(given[index], 0);
	else if (signal->is_output)
		vstore2(*own * signs, index, given);
	else
		*own = vload2(index, given) * signs;
}

KERNEL(convert, struct signal)
{
	long3 lengths = (long3)(task.lengths[0], task.lengths[1], task.lengths[2]);
	long count = lengths.x * lengths.y * lengths.z * task.batch_count;
	long point = get_global_id(0) * task.run;
	long end = min(point + task.run, count);

	while (point < end) {
		long4 place = place_of(point, lengths);

		for (long x = place.x; x < lengths.x && point < end; x++, point++)
			convert_point(&task, (global REAL *)(task.address + ORIGIN),
				      (global COMPLEX *)scratch + task.copy_start + point, lengths,
				      place.w, (long3)(x, place.yz));
	}
}
