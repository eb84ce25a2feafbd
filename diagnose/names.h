/* Symbol names, taken apart so that they can be compared. */
#ifndef COCL_DIAGNOSE_NAMES_H
#define COCL_DIAGNOSE_NAMES_H

#include "lib/text.h"

enum cxx_abi {
	CXX_ABI_UNMARKED, /* libstdc++'s old one, or a name that does not depend on it */
	CXX_ABI_CXX11,
	CXX_ABI_LIBCXX,
};

/* The examples are for "int ns::Box<long>::get(char) const". No part has a mark of the ABI. */
struct name {
	const char *mangled;
	const char *whole;
	const char *qualified;	/* "ns::Box<long>::get" */
	const char *generic;	/* "ns::Box::get" */
	const char *last;	/* "get" */
	const char *parameters; /* "(char) const", or "" */
	const char *keyword;	/* a word that stands in the mangled form of any similar name */
	enum cxx_abi abi;
	bool is_cxx;
	bool is_template;
};

struct name name_parse(const char *mangled);
enum cxx_abi name_abi(const char *name);

/* NAME itself, if it is not mangled. */
const char *name_demangle(const char *name);

/* Demangled, with the usual short forms, and cut to a length that suits a sentence. */
const char *name_for_prose(const char *name);

/* Such as "'char const*' against 'char*'": what is left when the common ends are taken off. */
const char *name_difference(const char *first, const char *second);

/* The class of "vtable for X" and the like, or NULL. NAME is mangled or not. */
const char *name_class_of_table(const char *name);

/* Such names are of two versions of a thing, rather than one and a slip of the fingers. */
bool names_differ_in_digits(const char *first, const char *second);

bool name_is_cuda(const char *name);
bool name_is_from_libm(const char *name);
bool name_needs_device_link(const char *name);
bool name_is_llvm_abi_check(const char *name);

#endif
