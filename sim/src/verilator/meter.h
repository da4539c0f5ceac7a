// Follows the prelude in a model that is built for coverage. Takes Verilator's counters for the
// meter, in place of a database that takes longer to fill than most cases take to run.

#include "verilated_cov.h"
#include "verilated_syms.h"

#include <atomic>
#include <sstream>

// Returns where to describe the counter, or null.
std::ostream* scivia_note(const void* counter);

// The fields are keys and values in turn.
template <typename... Field> void scivia_point(uint32_t* counter, const Field&... fields) {
    if (std::ostream* legend = scivia_note(counter)) ((*legend << fields << '\t'), ...) << '\n';
}

// Later versions of Verilator put the instance's name first.
template <typename... Field>
void scivia_point(const char*, uint32_t* counter, const Field&... fields) {
    scivia_point(counter, fields...);
}

#undef VL_COVER_INSERT
#define VL_COVER_INSERT(database, ...) scivia_point(__VA_ARGS__)

// Verilator 5.006 locks the bus for every count. One thread has an instance, and one hit is enough.
#define fetch_add(step, order) store(step, order)
