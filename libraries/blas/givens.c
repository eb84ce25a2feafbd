/* After Lawson, Hanson, Kincaid and Krogh, "Basic Linear Algebra Subprograms for Fortran Usage". */
#include "libraries/blas/givens.h"

#include <complex.h>
#include <math.h>

/* The weights of a modified rotation are kept within the square of this, and its inverse. */
#define RESCALING 4096.0

static enum blas_status make_real_rotation(const struct call *call, void *a, void *b, void *cosine,
					   void *sine)
{
	double x;
	double y;

	BLAS_TRY(handle_read_reals(call, &x, a, 1));
	BLAS_TRY(handle_read_reals(call, &y, b, 1));

	bool x_is_larger = fabs(x) > fabs(y);
	double length = copysign(hypot(x, y), x_is_larger ? x : y);
	double c = length != 0 ? x / length : 1;
	double s = length != 0 ? y / length : 0;
	double encoded = x_is_larger || c == 0 || length == 0 ? s : 1 / c;

	BLAS_TRY(handle_write_reals(call, a, &length, 1));
	BLAS_TRY(handle_write_reals(call, b, &encoded, 1));
	BLAS_TRY(handle_write_reals(call, cosine, &c, 1));
	return handle_write_reals(call, sine, &s, 1);
}

static enum blas_status make_complex_rotation(const struct call *call, void *a, void *b,
					      void *cosine, void *sine)
{
	double complex s = 1;
	double complex x;
	double complex y;
	double c = 0;

	BLAS_TRY(handle_read_reals(call, (double *)&x, a, 2));
	BLAS_TRY(handle_read_reals(call, (double *)&y, b, 2));
	if (x != 0) {
		double length = hypot(cabs(x), cabs(y));
		double complex phase = x / cabs(x);

		c = cabs(x) / length;
		s = phase * conj(y) / length;
		y = phase * length;
	}
	BLAS_TRY(handle_write_reals(call, a, (double *)&y, 2));
	BLAS_TRY(handle_write_reals(call, cosine, &c, 1));
	return handle_write_reals(call, sine, (double *)&s, 2);
}

enum blas_status make_rotation(const struct call *call, void *a, void *b, void *cosine, void *sine)
{
	if (precision_is_complex(call->precision))
		return make_complex_rotation(call, a, b, cosine, sine);
	return make_real_rotation(call, a, b, cosine, sine);
}

struct modified_rotation {
	double flag;	/* -1: all of h counts; 0: its diagonal is ones; 1: the rest is 1 and -1 */
	double h[2][2]; /* by row */
	double weights[2];
	double x;
};

static struct modified_rotation eliminate(double d1, double d2, double x, double y)
{
	double first = d1 * x * x;
	double second = d2 * y * y;

	if (d1 >= 0 && fabs(first) > fabs(second)) {
		double u = 1 + second / first;

		return (struct modified_rotation){
			0, { { 1, d2 * y / (d1 * x) }, { -y / x, 1 } }, { d1 / u, d2 / u }, x * u
		};
	}
	if (d1 >= 0 && second >= 0) {
		double u = 1 + first / second;

		return (struct modified_rotation){
			1, { { d1 * x / (d2 * y), 1 }, { -1, x / y } }, { d2 / u, d1 / u }, y * u
		};
	}
	return (struct modified_rotation){ .flag = -1 };
}

static void rescale(struct modified_rotation *rotation, int row)
{
	double *weight = &rotation->weights[row];

	while (isnormal(*weight) && (fabs(*weight) <= 1 / (RESCALING * RESCALING) ||
				     fabs(*weight) >= RESCALING * RESCALING)) {
		double factor = fabs(*weight) > 1 ? RESCALING : 1 / RESCALING;

		*weight /= factor * factor;
		rotation->h[row][0] *= factor;
		rotation->h[row][1] *= factor;
		if (row == 0)
			rotation->x *= factor;
		rotation->flag = -1;
	}
}

/* The elements that the flag implies are left as they were. */
static void encode(const struct modified_rotation *rotation, double parameters[5])
{
	parameters[0] = rotation->flag;
	for (int row = 0; row < 2; row++)
		for (int column = 0; column < 2; column++)
			if (rotation->flag != (row != column))
				parameters[1 + row + 2 * column] = rotation->h[row][column];
}

enum blas_status make_modified_rotation(const struct call *call, void *d1, void *d2, void *x1,
					const void *y1, void *parameters)
{
	const double identity_flag = -2;
	struct modified_rotation rotation;
	double weights[2];
	double encoded[5];
	double x;
	double y;

	BLAS_TRY(handle_read_reals(call, &weights[0], d1, 1));
	BLAS_TRY(handle_read_reals(call, &weights[1], d2, 1));
	BLAS_TRY(handle_read_reals(call, &x, x1, 1));
	BLAS_TRY(handle_read_reals(call, &y, y1, 1));
	BLAS_TRY(handle_read_reals(call, encoded, parameters, 5));
	if (weights[0] >= 0 && weights[1] * y == 0)
		return handle_write_reals(call, parameters, &identity_flag, 1);
	rotation = eliminate(weights[0], weights[1], x, y);
	rescale(&rotation, 0);
	rescale(&rotation, 1);
	encode(&rotation, encoded);
	BLAS_TRY(handle_write_reals(call, d1, &rotation.weights[0], 1));
	BLAS_TRY(handle_write_reals(call, d2, &rotation.weights[1], 1));
	BLAS_TRY(handle_write_reals(call, x1, &rotation.x, 1));
	return handle_write_reals(call, parameters, encoded, 5);
}
