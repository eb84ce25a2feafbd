#include "linking/hwcaps.h"

#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#endif

#ifdef CPU_FEATURE_ACTIVE
#define HAS CPU_FEATURE_ACTIVE

/* The levels of the x86-64 psABI, as glibc sees them once its tunables are applied. */
static unsigned processor_level(void)
{
	if (!(HAS(CMPXCHG16B) && HAS(LAHF64_SAHF64) && HAS(POPCNT) && HAS(SSE3) && HAS(SSSE3) &&
	      HAS(SSE4_1) && HAS(SSE4_2)))
		return 1;
	if (!(HAS(AVX) && HAS(AVX2) && HAS(BMI1) && HAS(BMI2) && HAS(F16C) && HAS(FMA) &&
	      HAS(LZCNT) && HAS(MOVBE)))
		return 2;

	/* AVX512VL comes with these. glibc 2.36's macro overflows on its bit. */
	if (!(HAS(AVX512F) && HAS(AVX512BW) && HAS(AVX512CD) && HAS(AVX512DQ)))
		return 3;
	return 4;
}
#else
static unsigned processor_level(void)
{
	return 1;
}
#endif

struct words hwcaps_folders(struct architecture architecture)
{
	struct words folders = { 0 };

	for (unsigned level = processor_level(); architecture.machine == EM_X86_64 && level > 1;
	     level--)
		ZONE_ADD(&folders, text_format("glibc-hwcaps/x86-64-v%u", level));
	return folders;
}
