// Makes a right call of each function, and then the same call with each argument spoiled in turn:
// a null pointer, or a number that is zero, negative or large. A function of the driver is also
// called with no current context. It prints the function, the change, and the code returned.
// recorded.txt is what it prints unpatched, with CUDA 13.0 and driver 580 on an H200.
//
// A call that crashes or hangs, or that leaves a sticky error, ends its process, and a new one goes
// on with the next. The arguments PART and COUNT choose one of so many shares of the functions.
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include "objects.h"
#include "trials.h"

enum { SECONDS_FOR_A_CALL = 8 };

struct Function {
    const char *name;
    std::vector<Trial> trials;
    int (*call)(const Trial &);
};

static std::vector<Function> functions;

static std::vector<Trial> trials_of(Kind kind, int index)
{
    switch (kind) {
    case Kind::pointer:
        return {{index, "null", 0}};
    case Kind::choice:
        return {{index, "large", 999}};
    case Kind::size:
        return {{index, "zero", 0}, {index, "large", 1ll << 50}};
    case Kind::signed_number:
        return {{index, "negative", -7}, {index, "large", 1 << 26}};
    case Kind::unsigned_number:
        return {{index, "zero", 0}, {index, "large", 1 << 26}};
    default:
        return {};
    }
}

void add(const char *name, const Signature &signature, int (*call)(const Trial &))
{
    std::vector<Trial> trials = {{RIGHT_CALL, "right", 0}};
    int index = 0;

    if (signature.is_driver)
        trials.push_back({WITHOUT_CONTEXT, "no-context", 0});
    for (Kind kind : signature.parameters)
        for (const Trial &trial : trials_of(kind, index++))
            trials.push_back(trial);
    functions.push_back({name, trials, call});
}

void spoil(void *argument, size_t size, int index, const Trial &trial)
{
    if (index == trial.argument)
        memcpy(argument, &trial.value, size);
}

struct Step {
    const Function *function;
    const Trial *trial;
};

// Shared between the processes.
struct Progress {
    size_t next;
    bool has_answered;
};

static void report(const Step &step, const char *outcome)
{
    if (step.trial->argument < 0)
        printf("%s %s %s\n", step.function->name, step.trial->change, outcome);
    else
        printf("%s %d:%s %s\n", step.function->name, step.trial->argument + 1, step.trial->change, outcome);
    fflush(stdout);
}

// Returns whether the process is as good as new.
static bool tidy_up(CUcontext primary)
{
    cudaGraph_t captured;

    cuCtxSetCurrent(primary);
    if (capturing_stream)
        cudaStreamEndCapture(capturing_stream, &captured);
    capturing_stream = nullptr;
    cudaGetLastError();
    return cudaDeviceSynchronize() == cudaSuccess;
}

static void take_steps(const std::vector<Step> &steps, Progress *progress)
{
    CUcontext primary = nullptr;

    cudaFree(nullptr);
    cuCtxGetCurrent(&primary);
    do {
        const Step &step = steps[progress->next];
        char code[16];

        alarm(SECONDS_FOR_A_CALL);
        progress->has_answered = false;
        snprintf(code, sizeof code, "%d", step.function->call(*step.trial));
        report(step, code);
        *progress = {progress->next + 1, true};
    } while (progress->next < steps.size() && tidy_up(primary));
}

int main(int count, char **arguments)
{
    auto *progress = (Progress *)mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    size_t part = count == 3 ? atoi(arguments[1]) : 0, parts = count == 3 ? atoi(arguments[2]) : 1;
    const rlimit no_core = {0, 0};
    std::vector<Step> steps;

    setrlimit(RLIMIT_CORE, &no_core);
    add_runtime_functions();
    add_driver_functions();
    for (size_t i = functions.size() * part / parts; i < functions.size() * (part + 1) / parts; i++)
        for (const Trial &trial : functions[i].trials)
            steps.push_back({&functions[i], &trial});
    while (progress->next < steps.size()) {
        progress->has_answered = false;
        if (fork() == 0) {
            take_steps(steps, progress);
            _exit(0);
        }
        wait(nullptr);
        if (!progress->has_answered)
            report(steps[progress->next++], "crashes");
    }
}
