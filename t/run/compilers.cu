// A client of NVIDIA's compilers. Each step works on files, so that one made under cocl can be
// tried on NVIDIA's own driver. The kernel is always `affine`, which gives 2 * (x + 3) + 4.
//
//   nvrtc OUTPUT SOURCE OPTION...       write the cubin, or else the LTO IR
//   jit-link OUTPUT (OPTION|INPUT)...   write nvJitLink's cubin
//   link OUTPUT INPUT...                write what cuLinkComplete gives
//   opened SOURCE LIBRARY...            compile with each copy of NVRTC, opened or linked, and run
//   run FILE [COMMAND]                  start the command, then load the file in each way and run
//   it
#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#define CHECK(call)                                                  \
	do {                                                         \
		if (int status = (call)) {                           \
			printf("FAIL: %s gave %d\n", #call, status); \
			exit(1);                                     \
		}                                                    \
	} while (0)

using words = std::vector<const char *>;

static std::string read_file(const char *path)
{
	std::ifstream file(path, std::ios::binary);

	CHECK(!file);
	return { std::istreambuf_iterator<char>(file), {} };
}

static void write_file(const char *path, const std::string &bytes)
{
	CHECK(!(std::ofstream(path, std::ios::binary) << bytes));
}

static void start_driver()
{
	CUcontext context;

	CHECK(cuInit(0));
	CHECK(cuDevicePrimaryCtxRetain(&context, 0));
	CHECK(cuCtxSetCurrent(context));
}

static void launch(CUmodule module)
{
	float values[64];
	CUfunction kernel;
	CUdeviceptr memory;
	size_t size;
	void *arguments[] = { &memory };

	for (int i = 0; i < 64; i++)
		values[i] = i;
	CHECK(cuModuleGetFunction(&kernel, module, "affine"));
	CHECK(cuMemAlloc(&memory, sizeof values));
	CHECK(cuMemcpyHtoD(memory, values, sizeof values));
	if (cuModuleGetGlobal(nullptr, &size, module, "cooperates") == CUDA_SUCCESS)
		CHECK(cuLaunchCooperativeKernel(kernel, 2, 1, 1, 32, 1, 1, 0, nullptr, arguments));
	else
		CHECK(cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
	CHECK(cuMemcpyDtoH(values, memory, sizeof values));
	for (int i = 0; i < 64; i++)
		CHECK(values[i] != 2 * (i + 3) + 4);
}

// As a client that was given no size would copy it.
static std::string cut_by_headers(const std::string &image)
{
	auto *header = (const Elf64_Ehdr *)image.data();

	if (image.compare(0, SELFMAG, ELFMAG) != 0)
		return image;
	return image.substr(0, std::max(header->e_shoff + header->e_shnum * header->e_shentsize,
					header->e_phoff + header->e_phnum * header->e_phentsize));
}

static void run_image(const std::string &image)
{
	CUmodule module;
	CUlibrary library;

	CHECK(cuModuleLoadData(&module, cut_by_headers(image).data()));
	launch(module);
	CHECK(cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
	CHECK(cuLibraryGetModule(&module, library));
	launch(module);
}

static void run(const char *path, const char *command)
{
	CUmodule module;

	CHECK(command && system(command));
	start_driver();
	CHECK(cuModuleLoad(&module, path));
	launch(module);
	run_image(read_file(path));
}

template <typename Handle, typename Size, typename Get>
static std::string fetch(Handle handle, Size get_size, Get get)
{
	size_t size;

	CHECK(get_size(handle, &size));

	std::string bytes(size, '\0');

	CHECK(size && get(handle, &bytes[0]));
	return bytes;
}

static void compile(const char *output, const char *source, const words &options)
{
	nvrtcProgram program;

	CHECK(nvrtcCreateProgram(&program, read_file(source).c_str(), source, 0, nullptr, nullptr));
	CHECK(nvrtcCompileProgram(program, options.size(), options.data()));

	std::string cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);

	write_file(output, cubin.size() ? cubin : fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR));
	CHECK(nvrtcDestroyProgram(&program));
}

#define FROM(library, name) ((decltype(&name))dlsym(library, #name))

static void compile_with_each(const char *source, const words &paths)
{
	std::vector<void *> libraries;
	const char *option = "-arch=sm_80";

	start_driver();
	for (const char *path : paths)
		libraries.push_back(dlopen(path, RTLD_NOW));
	for (void *library : libraries) {
		nvrtcProgram program;

		CHECK(!library);
		CHECK(FROM(library, nvrtcCreateProgram)(&program, read_file(source).c_str(), source,
							0, nullptr, nullptr));
		CHECK(FROM(library, nvrtcCompileProgram)(program, 1, &option));
		run_image(fetch(program, FROM(library, nvrtcGetCUBINSize),
				FROM(library, nvrtcGetCUBIN)));
	}
	compile("imported.cubin", source, { option });
	run_image(read_file("imported.cubin"));
}

// The first input is given by name, and the others as bytes.
static void jit_link(const char *output, words arguments)
{
	auto inputs = std::stable_partition(arguments.begin(), arguments.end(),
					    [](const char *word) { return *word == '-'; });
	nvJitLinkHandle link;

	CHECK(nvJitLinkCreate(&link, inputs - arguments.begin(), arguments.data()));
	CHECK(nvJitLinkAddFile(link, NVJITLINK_INPUT_ANY, *inputs));
	while (++inputs != arguments.end()) {
		std::string bytes = read_file(*inputs);

		CHECK(nvJitLinkAddData(link, NVJITLINK_INPUT_ANY, bytes.data(), bytes.size(),
				       *inputs));
	}
	CHECK(nvJitLinkComplete(link));
	write_file(output, fetch(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin));
	CHECK(nvJitLinkDestroy(&link));
}

// CuPy drops the last byte of a cubin.
static void driver_link(const char *output, const words &inputs)
{
	CUlinkState link;
	void *image;
	size_t size;

	start_driver();
	CHECK(cuLinkCreate(0, nullptr, nullptr, &link));
	for (std::string path : inputs) {
		std::string bytes = read_file(path.c_str());
		std::string kind = path.substr(path.rfind('.'));

		if (kind == ".cubin")
			CHECK(cuLinkAddData(link, CU_JIT_INPUT_CUBIN, &bytes[0], bytes.size() - 1,
					    "", 0, nullptr, nullptr));
		else
			CHECK(cuLinkAddFile(link,
					    kind == ".a"   ? CU_JIT_INPUT_LIBRARY
					    : kind == ".o" ? CU_JIT_INPUT_OBJECT
							   : CU_JIT_INPUT_PTX,
					    path.c_str(), 0, nullptr, nullptr));
	}
	CHECK(cuLinkComplete(link, &image, &size));
	write_file(output, { (const char *)image, size });
	CHECK(cuLinkDestroy(link));
}

int main(int argc, char **argv)
{
	CHECK(argc < 3);

	std::string step = argv[1];
	words rest(argv + 3, argv + argc);

	if (step == "nvrtc")
		compile(argv[2], argv[3], { argv + 4, argv + argc });
	else if (step == "jit-link")
		jit_link(argv[2], rest);
	else if (step == "link")
		driver_link(argv[2], rest);
	else if (step == "opened")
		compile_with_each(argv[2], rest);
	else
		run(argv[2], argv[3]);
	puts("PASS");
}
