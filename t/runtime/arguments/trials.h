// A right call of a function, and the ways to spoil one of its arguments.
#pragma once
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <type_traits>

enum {
	RIGHT_CALL = -1,
	WITHOUT_CONTEXT = -2
};

struct Trial {
	int argument; // or one of the above
	const char *change;
	long long value;
};

enum class Kind {
	other,
	pointer,
	choice,
	size,
	signed_number,
	unsigned_number
};

struct Signature {
	bool is_driver;
	Kind parameters[12];
};

void add(const char *name, const Signature &signature, int (*call)(const Trial &));
void add_runtime_functions();
void add_driver_functions();

template <typename T>
constexpr Kind kind_of = std::is_pointer_v<T>	  ? Kind::pointer
			 : std::is_enum_v<T>	  ? Kind::choice
			 : !std::is_integral_v<T> ? Kind::other
			 : sizeof(T) == 8	  ? Kind::size
			 : sizeof(T) < 4	  ? Kind::other
			 : std::is_signed_v<T>	  ? Kind::signed_number
						  : Kind::unsigned_number;

template <typename Result, typename... Parameters>
constexpr Signature signature_of(Result (*)(Parameters...))
{
	return { std::is_same_v<Result, CUresult>, { kind_of<Parameters>... } };
}

// Change the argument that the trial is about, if it is this one.
void spoil(void *argument, size_t size, int index, const Trial &trial);

template <typename T> struct Exactly {
	using Type = T;
};

template <typename Result, typename... Parameters>
int call(const Trial &trial, Result (*function)(Parameters...),
	 typename Exactly<Parameters>::Type... arguments)
{
	int index = 0;

	(spoil(&arguments, sizeof arguments, index++, trial), ...);
	if (trial.argument == WITHOUT_CONTEXT)
		cuCtxSetCurrent(nullptr);
	return function(arguments...);
}

// The arguments are made anew for each trial, after SETUP.
#define TRY_AFTER(setup, function, ...)                                 \
	add(#function, signature_of(function), [](const Trial &trial) { \
		setup;                                                  \
		return call(trial, function, ##__VA_ARGS__);            \
	})
#define TRY(function, ...) TRY_AFTER(, function, ##__VA_ARGS__)
