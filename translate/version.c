/* Apart from the rest, since any change to the translator compiles it again. */
#include "translate/module.h"

#include "translate/version.inc"

/* The top bit sets it apart from the small numbers that the first versions had. */
const uint32_t translator_version = UINT32_C(1) << 31 | SOURCES_HASH;
