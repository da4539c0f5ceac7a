// The C interface to one Verilated module. SCIVIA_PORTS lists the addresses of `top`'s ports.

#include "Vtop.h"
#include "verilated_syms.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

// Instances that share a time axis and a wave file. They may come from several libraries, each with
// a Vtop of its own, so a world does not know their type.
struct World {
    VerilatedContext context;
    std::vector<std::shared_ptr<void>> tops;
    std::string fault;
#if VM_TRACE
    VerilatedFstC wave;
#endif
};

void vl_fatal(const char* file, int line, const char*, const char* message) {
    const std::string place = file && *file ? file + (':' + std::to_string(line)) + ": " : "";
    throw std::runtime_error(place + message);
}

void vl_stop(const char* file, int line, const char* scope) {
    vl_fatal(file, line, scope, "an assertion failed, or the Verilog called $stop");
}

void vl_finish(const char* file, int line, const char* scope) {
    vl_fatal(file, line, scope, "the Verilog called $finish");
}

// Returns null, or why `step` failed.
template <typename Step> static const char* guarded(World* world, Step step) {
    Verilated::threadContextp(&world->context);
    try {
        step();
        return nullptr;
    } catch (const std::exception& error) {
        world->fault = error.what();
        return world->fault.c_str();
    }
}

// Seeding restarts the generators of all threads, so only one at a time may draw random state.
static std::mutex seeding;

EXPORT World* scivia_world() {
    const std::lock_guard<std::mutex> lock(seeding);
    World* world = new World;
    world->context.threads(1);
    world->context.randReset(SCIVIA_RANDOM ? 2 : 0);
    world->context.traceEverOn(VM_TRACE);
    return world;
}

EXPORT void scivia_free(World* world) {
    Verilated::threadContextp(&world->context);
#if VM_TRACE
    world->wave.close();
#endif
    delete world;
}

// Adds an instance with random state and low inputs.
EXPORT const char* scivia_add(World* world, const char* name, int seed, Vtop** made, void** ports) {
    const std::lock_guard<std::mutex> lock(seeding);
    Verilated::threadContextp(&world->context);
    world->context.randSeed(seed);
    Vtop* top = *made = new Vtop(&world->context, name);
    world->tops.emplace_back(top, [world](Vtop* top) {
        Verilated::threadContextp(&world->context);
        delete top;
    });
#if VM_TRACE
    top->trace(&world->wave, 99);
#endif
#define PORT(member, is_input) \
    *ports++ = &top->member; \
    if (is_input) top->member = {};
    SCIVIA_PORTS
    // The first evaluation draws the values of X.
    return guarded(world, [&] { top->eval(); });
}

// The ticks that its transport has counted, or null if the model does not show them.
EXPORT void* scivia_elapsed(World* world, Vtop* top) {
    const std::string prefix = std::string(top->name()) + '.';
    for (const auto& [path, scope] : *world->context.scopeNameMap()) {
        const VerilatedVar* variable = scope->varFind("elapsed");
        if (variable && variable->vltype() == VLVT_UINT16 && std::string(path).rfind(prefix, 0) == 0)
            return variable->datap();
    }
    return nullptr;
}

EXPORT const char* scivia_eval(World* world, Vtop* top) {
    return guarded(world, [&] { top->eval_step(); });
}

EXPORT const char* scivia_run(World* world, Vtop* top, uint8_t* clock, uint64_t cycles) {
    return guarded(world, [&] {
        while (cycles--) {
            *clock = 0;
            top->eval();
            *clock = 1;
            top->eval();
        }
    });
}

EXPORT const char* scivia_sample(World* world, const char* path) {
    return guarded(world, [&] {
#if VM_TRACE
        if (!world->wave.isOpen()) world->wave.open(path);
        world->wave.dump(world->context.time());
        world->context.timeInc(1);
#else
        throw std::runtime_error("the model was not built for waves");
#endif
    });
}
