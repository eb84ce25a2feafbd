// Programs that print what they observe, one named line at a time. Given a file of the lines that
// an NVIDIA GPU printed, they compare with those instead.
#ifndef SERVICES_OBSERVE_H
#define SERVICES_OBSERVE_H

#include "../../programs/check.h"

#include <fstream>
#include <map>
#include <sstream>

#define OBSERVE_STATUS(call) observe_status(#call, call)

inline std::map<std::string, std::vector<uint32_t>> recorded;
inline int difference_count;

inline void read_recording(const char *path)
{
	std::ifstream file(path);
	for (std::string name, line; std::getline(file, name, '\t') && std::getline(file, line);) {
		std::istringstream words(line);
		for (uint32_t word; words >> std::hex >> word;)
			recorded[name].push_back(word);
	}
	EXPECT(!recorded.empty());
}

inline float as_float(uint32_t bits)
{
	float value;
	std::memcpy(&value, &bits, sizeof value);
	return value;
}

// With a tolerance, the words are floats.
inline void observe(const std::string &name, const std::vector<uint32_t> &words,
		    float tolerance = 0)
{
	if (recorded.empty()) {
		std::printf("%s", name.c_str());
		for (size_t i = 0; i < words.size(); i++)
			std::printf("%c%x", i ? ' ' : '\t', words[i]);
		std::puts("");
		return;
	}
	const std::vector<uint32_t> &want = recorded[name];
	size_t differences = 0;
	expect_value(name + " length", words.size(), want.size());
	for (size_t i = 0; i < words.size(); i++) {
		bool near =
			tolerance && std::fabs(as_float(words[i]) - as_float(want[i])) <= tolerance;
		if (words[i] != want[i] && !near && !differences++)
			std::printf("%s [%zu]: got %#x (%g), want %#x (%g)\n", name.c_str(), i,
				    words[i], as_float(words[i]), want[i], as_float(want[i]));
	}
	if (differences > 1)
		std::printf("    and %zu more of %zu\n", differences - 1, words.size());
	difference_count += differences;
}

inline bool observe_status(const std::string &name, cudaError_t status)
{
	observe(name, { uint32_t(status) });
	cudaGetLastError();
	return status == cudaSuccess;
}

inline int finish_observing()
{
	if (difference_count)
		fail(to_text(difference_count) + " values differ");
	return recorded.empty() ? 0 : pass();
}

#endif
