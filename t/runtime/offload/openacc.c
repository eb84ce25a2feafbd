/* An OpenACC loop over gangs, workers and vectors, in a library that is loaded with dlopen. */
enum {
	ROWS = 70,
	COLUMNS = 100,
	DEVICE_NVIDIA = 5, /* from <openacc.h>, which the linter lacks */
};

#pragma acc routine seq
int acc_on_device(int device);
int check(void);

int check(void)
{
	static int sums[ROWS];
	long total = 0;
	int on_gpu = 0;

#pragma acc parallel loop gang worker reduction(+ : total) reduction(max : on_gpu) copyout(sums)
	for (int row = 0; row < ROWS; row++) {
		int sum = 0;

#pragma acc loop vector reduction(+ : sum)
		for (int column = 0; column < COLUMNS; column++)
			sum += row * column;
		sums[row] = sum;
		total += sum;
		on_gpu = acc_on_device(DEVICE_NVIDIA);
	}
	for (int row = 0; row < ROWS; row++)
		if (sums[row] != row * 4950)
			return 0;
	return on_gpu && total == 4950L * ROWS * (ROWS - 1) / 2;
}
