/* A client of LLVM for the tests of cocl-linkdiag. With ALL_TARGETS it uses most of the archives.
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stddef.h>

int main(void)
{
	LLVMModuleRef module = LLVMModuleCreateWithName("client");

#ifdef ALL_TARGETS
	LLVMInitializeAllTargetInfos();
	LLVMInitializeAllTargets();
	LLVMInitializeAllTargetMCs();
	LLVMInitializeAllAsmPrinters();
#endif
	return LLVMVerifyModule(module, LLVMReturnStatusAction, NULL) ||
	       LLVMGetBufferSize(LLVMWriteBitcodeToMemoryBuffer(module)) == 0;
}
