#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Cubins that a program makes as it runs carry their PTX, and cocl loads them'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

toolkit=$(dirname "$(realpath "$(command -v nvcc)" 2>/dev/null)")/../lib64
test -e "$toolkit/libnvrtc.so" && test -e "$toolkit/libnvJitLink.so" &&
	test_have_prereq NO_ASAN && test_set_prereq COMPILERS

gpu=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader --id=0 2>/dev/null) &&
	test_set_prereq NVIDIA_GPU

cat >main.cu <<'END'
extern __device__ float twice(float);
extern __device__ int offset;
extern "C" __device__ float shift(float x) { return x + 3; }
extern "C" __global__ void affine(float *x) { x[threadIdx.x] = twice(x[threadIdx.x]) + offset; }
END
cat >part.cu <<'END'
extern "C" __device__ float shift(float);
__device__ int offset = 4;
__device__ float twice(float x) { return 2 * shift(x); }
END
cat part.cu main.cu >whole.cu

client() {
	expect_pass cocl-run ./client "$@"
}

# runs STEP OUTPUT ARGUMENT...: what the step makes gives the right values.
runs() {
	client "$@" && client run "$2"
}

test_expect_success COMPILERS 'build the client' '
	build_with_nvcc shared "$SOURCE/t/run/compilers.cu" client -L"$toolkit/stubs" \
		-lcuda -lnvrtc -lnvJitLink -Xlinker -rpath="$toolkit" &&
	cocl-patch client -o patched &&
	nvcc -arch=sm_80 -ptx whole.cu &&
	nvcc -arch=sm_80 -rdc=true -ptx main.cu part.cu &&
	ptxas -arch=sm_80 whole.ptx -o bare.cubin
'

test_expect_success COMPILERS 'a cubin from NVRTC loads, whatever its architecture' '
	runs nvrtc whole.cubin whole.cu -arch=sm_80 &&
	runs nvrtc specific.cubin whole.cu -arch=sm_90a -lineinfo
'

test_expect_success COMPILERS 'every section of the cubin of NVIDIA keeps its place and bytes' '
	cocl-run ptxas -arch=sm_80 whole.ptx -o carrier.cubin &&
	cmp -i 64 -n "$(($(stat -c %s bare.cubin) - 64))" bare.cubin carrier.cubin &&
	for cubin in bare carrier; do
		readelf -SW $cubin.cubin | grep "^ *\[" | grep -v -e shstrtab -e cocl.ptx >$cubin.sections
	done &&
	test_cmp bare.sections carrier.sections
'

test_expect_success COMPILERS 'a cubin that was made without cocl is refused, with advice' '
	test_expect_code 1 cocl-run ./client run bare.cubin >out 2>err &&
	grep "gave 209" out &&
	grep "bare.cubin: .*has no PTX.*cache" err
'

test_expect_success COMPILERS 'a look in a cache that lacks the file prints nothing' '
	test_expect_code 1 cocl-run ./client run absent.cubin >out 2>err &&
	grep "gave 301" out &&
	test_must_be_empty err
'

test_expect_success COMPILERS 'nvJitLink links cubins and PTX' '
	client nvrtc main.cubin main.cu -arch=sm_80 -rdc=true &&
	client nvrtc part.cubin part.cu -arch=sm_80 -rdc=true &&
	runs jit-link linked.cubin -arch=sm_80 main.cubin part.cubin &&
	runs jit-link mixed.cubin -arch=sm_80 main.ptx part.cubin "$toolkit/libcudadevrt.a"
'

test_expect_success COMPILERS 'nvJitLink links LTO IR, alone or with PTX that calls it' '
	client nvrtc main.ltoir main.cu -arch=sm_80 -rdc=true -dlto &&
	client nvrtc part.ltoir part.cu -arch=sm_80 -rdc=true -dlto &&
	runs jit-link lto.cubin -arch=sm_80 -lto main.ltoir part.ltoir "$toolkit/libcudadevrt.a" &&
	runs jit-link lto-part.cubin -arch=sm_80 -lto main.ptx part.ltoir &&
	runs jit-link lto-main.cubin -arch=sm_80 -lto main.ltoir part.cubin
'

test_expect_success COMPILERS 'objects and archives are inputs too' '
	nvcc -gencode arch=compute_80,code=[compute_80,lto_80] -dc part.cu -o part.o &&
	ar rc libpart.a part.o &&
	runs jit-link object.cubin -arch=sm_80 part.o main.cubin &&
	runs jit-link archive.cubin -arch=sm_80 -lto main.ltoir libpart.a &&
	runs link driver.image main.cubin libpart.a "$toolkit/libcudadevrt.a"
'

test_expect_success COMPILERS 'the tools of NVIDIA take what cuLinkComplete and cocl-fatbin give' '
	runs link single.image whole.ptx &&
	tr -d "\0" <single.image >single.ptx &&
	ptxas -arch=sm_80 single.ptx -o single.cubin &&
	cocl-fatbin --create whole.ptx -o packed.fatbin &&
	runs jit-link packed.cubin -arch=sm_80 packed.fatbin
'

test_expect_success COMPILERS 'a link with an input that has no PTX is refused by that name' '
	ptxas -arch=sm_80 -c part.ptx -o bare-part.cubin &&
	client jit-link partial.cubin -arch=sm_80 main.cubin bare-part.cubin 2>err &&
	grep "will have no PTX: bare-part.cubin: " err &&
	test_expect_code 1 cocl-run ./client run partial.cubin >out &&
	grep "cuModuleLoad.*gave 209" out
'

test_expect_success COMPILERS 'nvcc, nvlink and fatbinary pass the PTX on' '
	client run nvcc.fatbin "nvcc -gencode arch=compute_80,code=sm_80 -Xfatbin -compress-all \
		-fatbin whole.cu -o nvcc.fatbin" &&
	client run nvlink.cubin "nvlink -arch=sm_80 main.cubin part.cubin -o nvlink.cubin"
'

test_expect_success COMPILERS 'ptxas is known by any path, and in each form of its options' '
	ln -s "$(command -v ptxas)" assemble &&
	client run elf.o "./assemble --gpu-name sm_80 -e affine whole.ptx" &&
	echo "-arch=sm_80 --output-file=\"two words.cubin\" whole.ptx" >options &&
	client run "two words.cubin" "ptxas -optf options"
'

test_expect_success COMPILERS 'ptxas keeps its failures, and a cubin that it did not write' '
	sed s/ret/rat/ whole.ptx >wrong.ptx &&
	test_expect_code 255 cocl-run ptxas wrong.ptx -o wrong.cubin 2>err &&
	grep "wrong.ptx, line" err &&
	cp bare.cubin old.cubin &&
	cocl-run ptxas --version whole.ptx -o old.cubin &&
	cmp bare.cubin old.cubin
'

# An NVRTC that refuses the programs of any other.
cat >other.c <<'END'
#include <stdio.h>
#include <string.h>
static int read_all(void *program, const char *path, char *bytes, size_t *size)
{
	static char all[1 << 20];
	size_t length = fread(all, 1, sizeof all, fopen(path, "r"));
	if (bytes) memcpy(bytes, all, length); else *size = length;
	return program != (void *)read_all;
}
int nvrtcCreateProgram(void **program) { *program = read_all; return 0; }
int nvrtcCompileProgram(void) { return 0; }
int nvrtcGetCUBIN(void *p, char *bytes) { return read_all(p, "bare.cubin", bytes, 0); }
int nvrtcGetCUBINSize(void *p, size_t *size) { return read_all(p, "bare.cubin", 0, size); }
int nvrtcGetPTX(void *p, char *bytes) { return read_all(p, "whole.ptx", bytes, 0); }
int nvrtcGetPTXSize(void *p, size_t *size) { return read_all(p, "whole.ptx", 0, size); }
END

test_expect_success COMPILERS 'with two copies of NVRTC, each is given its own programs' '
	gcc -shared -fPIC other.c -o libnvrtc-1a2b3c4d.so.12 -Wl,-soname=libnvrtc-1a2b3c4d.so.12 &&
	client opened whole.cu ./libnvrtc-1a2b3c4d.so.12 libnvrtc.so &&
	expect_pass ./patched opened whole.cu ./libnvrtc-1a2b3c4d.so.12 libnvrtc.so
'

test_expect_success COMPILERS 'a patched program gets the same cubins, under cocl-run too' '
	expect_pass ./patched nvrtc patched.cubin whole.cu -arch=sm_80 &&
	cmp whole.cubin patched.cubin &&
	expect_pass ./patched jit-link patched.cubin -arch=sm_80 -lto main.ptx part.ltoir &&
	cmp lto-part.cubin patched.cubin &&
	expect_pass cocl-run ./patched jit-link patched.cubin -arch=sm_80 main.cubin part.cubin &&
	cmp linked.cubin patched.cubin
'

test_expect_success COMPILERS 'a patched program may start ptxas, and so may a bundled one' '
	expect_pass ./patched run started.cubin "ptxas -arch=sm_80 whole.ptx -o started.cubin" &&
	cocl-patch --bundle client -o bundle &&
	expect_pass bundle/client run bundled.cubin "ptxas -arch=sm_80 whole.ptx -o bundled.cubin" &&
	expect_pass LD_LIBRARY_PATH="$toolkit" bundle/client nvrtc bundled.cubin whole.cu -arch=sm_80 &&
	cmp whole.cubin bundled.cubin
'

test_expect_success COMPILERS,NVIDIA_GPU 'the driver of NVIDIA runs what was made under cocl' '
	arch=-arch=sm_${gpu/./} &&
	mkdir native &&
	client nvrtc native/nvrtc.cubin whole.cu "$arch" &&
	client nvrtc main.cubin main.cu "$arch" -rdc=true &&
	client jit-link native/linked.cubin "$arch" main.cubin part.ptx &&
	client jit-link native/lto.cubin "$arch" -lto main.ltoir part.ltoir &&
	client link native/driver.image whole.ptx &&
	cocl-run ptxas "$arch" -lineinfo whole.ptx -o native/ptxas.cubin &&
	cocl-run nvcc "$arch" -fatbin whole.cu -o native/nvcc.fatbin &&
	cp packed.fatbin native &&
	for file in native/*; do
		echo "$file" && expect_pass ./client run "$file" || return 1
	done
'

test_done
