/* Print the version that each library gives. Without CUDART, the program has no cudart. */
#include <stddef.h>
#include <stdio.h>

int cudaRuntimeGetVersion(int *), ncclGetVersion(int *);
int cublasGetVersion_v2(void *, int *), cublasGetProperty(int, int *);
int cufftGetVersion(int *), cufftGetProperty(int, int *);
int curandGetVersion(int *), curandGetProperty(int, int *);
int cusolverGetVersion(int *), cusolverGetProperty(int, int *);
int cusparseGetVersion(void *, int *), cusparseGetProperty(int, int *);
int cublasLtGetProperty(int, int *);
size_t cublasGetCudartVersion(void), cublasLtGetVersion(void);

static int number;

static void print(int status, int (*get_property)(int, int *))
{
	int parts[3];

	for (int i = 0; i < 3; i++)
		status |= get_property(i, &parts[i]);
	if (status || !get_property(3, parts) || !get_property(0, NULL))
		printf(" failed");
	else
		printf(" %d=%d.%d.%d", number, parts[0], parts[1], parts[2]);
}

int main(void)
{
#ifdef CUDART
	cudaRuntimeGetVersion(&number);
#endif
	printf("%d %zu", number, cublasGetCudartVersion());
	print(cublasGetVersion_v2(NULL, &number), cublasGetProperty);
	number = (int)cublasLtGetVersion();
	print(0, cublasLtGetProperty);
	print(cufftGetVersion(&number), cufftGetProperty);
	print(curandGetVersion(&number), curandGetProperty);
	print(cusolverGetVersion(&number), cusolverGetProperty);
	print(cusparseGetVersion(NULL, &number), cusparseGetProperty);
	putchar('\n');
	return ncclGetVersion(&number) != 0 || number < 20000;
}
