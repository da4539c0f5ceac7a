// Comes first in every C++ file of a model, and is precompiled.

#include <cstdio>
#include <stdexcept>
#include <string>

// Standard output belongs to the caller, who may be printing JSON. Only what Verilator prints of a
// failed assertion has its name and its instance, so that becomes the fault.
template <typename... Values> int scivia_print(const char* format, Values... values) {
    std::string text(std::snprintf(nullptr, 0, format, values...), ' ');
    std::snprintf(&text[0], text.size() + 1, format, values...);
    const std::string mark = "%Error: ";
    const size_t error = text.find(mark);
    if (error == text.npos || text.find("Assertion failed") == text.npos) {
        return std::fputs(text.c_str(), stderr);
    }
    text.erase(text.find_last_not_of('\n') + 1);
    throw std::runtime_error(text.substr(error + mark.size()));
}
#define VL_PRINTF scivia_print

// Verilator's own handlers end the process; the shim's end one simulation.
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

#define VL_TIME_CONTEXT

#include "verilated.h"
