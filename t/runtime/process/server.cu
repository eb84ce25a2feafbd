/* A plug-in whose kernel runs until it is told to end. */
__global__ void await_flag(volatile unsigned int *flag)
{
	while (!*flag)
		continue;
}

extern "C" int serve(volatile unsigned int *flag)
{
	await_flag<<<1, 1>>>(flag);
	return cudaGetLastError();
}
