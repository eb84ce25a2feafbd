; IR as LLVM 3.8 wrote it. Each thread stores its root, plus 100 times the next thread's.
target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%"struct.job<int*, byval >" = type { i32, float* }
%struct.float2 = type { float, float }

@roots = internal addrspace(3) global [8 x float] undef, align 4

declare i32 @llvm.ptx.read.tid.x() nounwind readnone
declare void @llvm.cuda.syncthreads()
declare float @sqrtf(float)
declare %struct.float2 @_Z11make_float2ff(float, float)

define internal void @find({ i32, float* }* noalias sret %result,
                           %"struct.job<int*, byval >"* nocapture byval align 8 %job) {
  %byval = bitcast %"struct.job<int*, byval >"* %job to { i32, float* }*
  %whole = load { i32, float* }, { i32, float* }* %byval
  store { i32, float* } %whole, { i32, float* }* %result
  ret void
}

define linkonce_odr void @mix(%"struct.job<int*, byval >"* byval align 8 %job) {
  %copy = alloca { i32, float* }
  call void @find({ i32, float* }* sret %copy, %"struct.job<int*, byval >"* byval align 8 %job)
  %fields = load { i32, float* }, { i32, float* }* %copy
  %count = extractvalue { i32, float* } %fields, 0
  %numbers = extractvalue { i32, float* } %fields, 1
  %thread = call i32 @llvm.ptx.read.tid.x()
  %place = getelementptr float, float* %numbers, i32 %thread
  %number = load float, float* %place
  %root = call float @sqrtf(float %number)
  %mine = getelementptr [8 x float], [8 x float] addrspace(3)* @roots, i32 0, i32 %thread
  store float %root, float addrspace(3)* %mine
  call void @llvm.cuda.syncthreads()
  %after = add i32 %thread, 1
  %next = urem i32 %after, %count
  %theirs = getelementptr [8 x float], [8 x float] addrspace(3)* @roots, i32 0, i32 %next
  %other = load float, float addrspace(3)* %theirs
  %pair = call %struct.float2 @_Z11make_float2ff(float %root, float %other)
  %low = extractvalue %struct.float2 %pair, 0
  %high = extractvalue %struct.float2 %pair, 1
  %scaled = fmul float %high, 100.0
  %sum = fadd float %scaled, %low
  store float %sum, float* %place
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (%"struct.job<int*, byval >"*)* @mix, !"kernel", i32 1}
