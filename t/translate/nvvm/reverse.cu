// Needs no header, so clang alone can turn it into IR.
struct Job {
    int count;
    float *numbers;
};

extern "C" __attribute__((global)) void reverse(Job job)
{
    int thread = __nvvm_read_ptx_sreg_tid_x();
    job.numbers[thread] = __nvvm_shfl_sync_idx_f32(0xff, job.numbers[thread], job.count - 1 - thread, 31);
}
