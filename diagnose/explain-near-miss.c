/* The words for a symbol that is needed in one form, and defined in another or in none. */
#include "diagnose/near-miss.h"

#define ABI_CHECKS_ADVICE                                                                          \
	"Compile against the headers of the LLVM build that you link: llvm/Config/abi-breaking.h " \
	"sets LLVM_ENABLE_ABI_BREAKING_CHECKS, which assertions turn on."
#define TEMPLATE_ADVICE                                                                       \
	"Move the template's body to its header, or add an explicit instantiation for these " \
	"arguments to the source file that has the body."

static const char *abi_in_prose(enum cxx_abi abi, enum cxx_abi other)
{
	if (abi == CXX_ABI_LIBCXX)
		return "libc++ (std::__1)";
	if (other == CXX_ABI_LIBCXX)
		return "libstdc++";
	return abi == CXX_ABI_CXX11 ? "libstdc++'s C++11 ABI (std::__cxx11)"
				    : "libstdc++'s old ABI";
}

static void describe_cxx_abi(struct finding *finding, const struct near_miss *miss)
{
	enum cxx_abi wanted = miss->wanted.abi, found = miss->found.abi;

	finding_explain(finding, "The first was compiled for %s, and the second for %s.",
			abi_in_prose(wanted, found), abi_in_prose(found, wanted));
	if (wanted == CXX_ABI_LIBCXX || found == CXX_ABI_LIBCXX)
		finding_advise(finding, "Use one C++ library for both: compile %s with -stdlib=%s.",
			       miss->needer->label,
			       found == CXX_ABI_LIBCXX ? "libc++" : "libstdc++");
	else
		finding_advise(finding,
			       "Compile %s with -D_GLIBCXX_USE_CXX11_ABI=%d, or get a build of %s "
			       "that has the other ABI.",
			       miss->needer->label, found == CXX_ABI_CXX11,
			       miss->unit->binary->path);
}

static void describe_not_exported(struct finding *finding, const struct near_miss *miss)
{
	enum content content = miss->unit->binary->content;

	if (content != CONTENT_SHARED && content != CONTENT_EXECUTABLE) {
		finding_explain(finding,
				"It is local to that file, so it is not exported: it is static, in "
				"an unnamed namespace, or const in C++.");
		finding_advise(finding,
			       "Give it external linkage: drop static, or declare it extern.");
	} else if (miss->symbol->binding != STB_LOCAL) {
		finding_explain(finding,
				"A program does not export its symbols unless it is linked to.");
		finding_advise(finding, "Link %s with -rdynamic (--export-dynamic).",
			       miss->unit->label);
	} else {
		finding_explain(finding,
				"It is local there, and not exported: it has hidden visibility, is "
				"static, or a version script or --exclude-libs made it local.");
		finding_advise(finding,
			       "Export it and build %s again: mark it "
			       "__attribute__((visibility(\"default\"))), drop static, or list it "
			       "under global: in the version script.",
			       miss->unit->label);
	}
}

static void describe_linkage(struct finding *finding, const struct near_miss *miss)
{
	if (miss->wanted.is_cxx == miss->found.is_cxx) {
		finding_explain(finding, "Fortran adds an underscore to a name, and C does not.");
		finding_advise(finding, "Use the same name on both sides, or bind(C) in Fortran.");
	} else if (miss->wanted.is_cxx) {
		finding_explain(finding,
				"The first is a mangled C++ name (%s), and the second a C name.",
				text_shorten(miss->wanted.mangled, 60));
		finding_advise(finding,
			       "Declare it extern \"C\" where C++ code sees it, as by wrapping the "
			       "#include, and compile %s again.",
			       miss->needer->label);
	} else {
		finding_explain(finding,
				"The first is a C name, and the second a mangled C++ name (%s).",
				text_shorten(miss->found.mangled, 60));
		finding_advise(finding, "Define it extern \"C\", and compile %s again.",
			       miss->unit->label);
	}
}

static void describe(struct finding *finding, const struct near_miss *miss)
{
	const char *needer = miss->needer->label, *file = miss->unit->binary->path;

	switch (miss->kind) {
	case KIND_CXX_ABI_MISMATCH:
		describe_cxx_abi(finding, miss);
		break;
	case KIND_SYMBOL_NOT_EXPORTED:
		describe_not_exported(finding, miss);
		break;
	case KIND_MISSING_EXTERN_C:
		describe_linkage(finding, miss);
		break;
	case KIND_ABI_CHECKS_MISMATCH:
		finding_explain(
			finding,
			"The headers and the library disagree on LLVM_ENABLE_ABI_BREAKING_CHECKS, "
			"which changes the layout of classes.");
		finding_advise(finding, ABI_CHECKS_ADVICE);
		break;
	case KIND_RTTI_MISMATCH:
		finding_explain(finding,
				"A vtable without its typeinfo means that it was compiled with "
				"-fno-rtti, while %s uses RTTI.",
				needer);
		finding_advise(finding, "Compile %s with -fno-rtti too, or build %s with RTTI.",
			       needer, file);
		break;
	case KIND_TEMPLATE_NOT_INSTANTIATED:
		finding_explain(finding,
				"The template is instantiated there only for other arguments: %s.",
				name_difference(miss->wanted.whole, miss->found.whole));
		finding_advise(finding, TEMPLATE_ADVICE);
		break;
	case KIND_SIGNATURE_MISMATCH:
		finding_explain(finding, "The difference: %s.",
				name_difference(miss->wanted.whole, miss->found.whole));
		finding_advise(finding,
			       "Make the declaration and the definition agree in parameters, const "
			       "and namespace. If they do, one file is stale: compile both again.");
		break;
	case KIND_ARCHIVE_WITHOUT_INDEX:
		finding_explain(
			finding,
			"The archive's index leaves it out, so the linker does not see it.");
		finding_advise(finding, "Run: %s %s.",
			       miss->unit->content == CONTENT_GCC_BITCODE ? "gcc-ranlib" : "ranlib",
			       words_for_shell(WORDS(file)));
		break;
	case KIND_WRONG_LIBRARY_VERSION:
		finding_explain(
			finding,
			"It is there only under a symbol version that this reference cannot use.");
		finding_advise(
			finding,
			"Use the release of %s that %s was built against, or build it again.",
			path_name(file), needer);
		break;
	default:
		finding_explain(finding, "The cause is not known, but the names are alike.");
		finding_advise(finding, "Check the spelling.");
	}
}

struct finding *explain_near_miss(struct findings *findings, const struct near_miss *miss)
{
	const char *wanted = name_for_prose(miss->wanted.mangled);
	const char *found = name_for_prose(miss->found.mangled);
	bool is_own_mistake = miss->kind == KIND_SIGNATURE_MISMATCH || miss->kind == KIND_UNKNOWN;
	struct finding *finding =
		finding_start(findings, miss->kind,
			      is_own_mistake ? miss->wanted.generic : miss->unit->binary->path,
			      miss->wanted.mangled);

	if (!finding)
		return NULL;
	finding_explain(finding, "%s needs %s, and %s defines %s.", miss->needer->label, wanted,
			miss->unit->label, text_is(wanted, found) ? "it" : found);
	describe(finding, miss);
	return finding;
}

static enum kind kind_by_form(const char *name, const char **culprit)
{
	const char *readable = name_demangle(name), *class = name_class_of_table(name);
	const char *before_parameters = text_until(readable, "(");
	bool is_standard = text_fits(class ? class : readable, "std::* __gnu_cxx::* __cxxabiv1::*");

	*culprit = "";
	if (name_is_llvm_abi_check(name))
		return KIND_ABI_CHECKS_MISMATCH;
	if (is_standard && name_abi(name) == CXX_ABI_LIBCXX)
		return KIND_CXX_ABI_MISMATCH;
	if (class && !is_standard) {
		*culprit = class;
		return KIND_MISSING_KEY_FUNCTION;
	}
	if (!is_standard && text_fits(before_parameters, "*<*> *<*>::*") &&
	    !text_fits(before_parameters, "*operator<* *operator>*")) {
		*culprit = text_until(readable, "<");
		return KIND_TEMPLATE_NOT_INSTANTIATED;
	}
	return KIND_UNKNOWN;
}

static void describe_unknown(struct finding *finding, const char *name)
{
	const char *readable = name_demangle(name);

	if (text_is(name, "main"))
		finding_advise(finding,
			       "Add the file that defines main. To make a library, use -shared; to "
			       "compile only, use -c.");
	else if (strstr(readable, "::") && !strchr(readable, '('))
		finding_advise(
			finding,
			"If it is a static data member, define it in one source file, or make "
			"it inline. Otherwise, add the file or library that defines it.");
	else
		finding_advise(
			finding,
			"Check that its source file is compiled and linked, that no #if leaves "
			"it out, that it is not inline in one file only, and that its library "
			"is installed and on the command.");
}

struct finding *explain_by_form(struct findings *findings, const char *name, const char *needer)
{
	const char *culprit;
	enum kind kind = kind_by_form(name, &culprit);
	struct finding *finding = finding_start(findings, kind, culprit, name);

	if (!finding)
		return NULL;
	if (needer)
		finding_explain(finding,
				"%s needs %s, and nothing in the link or in the folders searched "
				"defines it.",
				needer, name_for_prose(name));
	else
		finding_explain(finding, "%s is undefined.", name_for_prose(name));
	switch (kind) {
	case KIND_ABI_CHECKS_MISMATCH:
		finding_explain(
			finding,
			"LLVM's Support library defines it only if it agrees with the headers "
			"on LLVM_ENABLE_ABI_BREAKING_CHECKS.");
		finding_advise(finding, ABI_CHECKS_ADVICE);
		break;
	case KIND_CXX_ABI_MISMATCH:
		finding_explain(finding,
				"std::__1 is libc++, and this link does not use that C++ library.");
		finding_advise(
			finding,
			"Compile and link everything with one -stdlib: libc++ or libstdc++.");
		break;
	case KIND_MISSING_KEY_FUNCTION:
		finding_explain(
			finding,
			"A class's vtable and typeinfo go in the object that defines its key "
			"function: the first virtual function that is neither inline nor pure.");
		finding_advise(
			finding,
			"Define every virtual function of %s, the destructor too, or make it "
			"pure (= 0). Check that its source file is linked.",
			name_for_prose(culprit));
		break;
	case KIND_TEMPLATE_NOT_INSTANTIATED:
		finding_explain(
			finding,
			"It is a template, which is instantiated only where its body is seen.");
		finding_advise(finding, TEMPLATE_ADVICE);
		break;
	default:
		finding_explain(finding, "The cause is not known.");
		describe_unknown(finding, name);
	}
	return finding;
}
