// Follows the shim in a model that is built for coverage. Finds what the meter reads in an
// instance: the counter of each point, and then the public variables of the probes. All instances
// have them in one order.

// Those of the instance that this thread made last.
static thread_local std::vector<const void*> noted;
static thread_local std::ostream* legend;

std::ostream* scivia_note(const void* address) {
    noted.push_back(address);
    return legend;
}

static void note_variables(World* world) {
    for (const auto& [path, scope] : *world->context.scopeNameMap()) {
        if (!scope->varsp()) continue;
        for (const auto& [name, variable] : *scope->varsp()) {
            if (scivia_note(variable.datap())) *legend << "variable\t" << name << '\n';
        }
    }
}

// Call it straight after `scivia_add`, on a world of one instance.
EXPORT void scivia_addresses(World* world, const void** addresses) {
    note_variables(world);
    std::copy(noted.begin(), noted.end(), addresses);
    noted.clear();
}

// A line for each address.
EXPORT const char* scivia_legend() {
    static const std::string text = [] {
        std::ostringstream lines;
        World* world = scivia_world();
        legend = &lines;
        {
            const std::lock_guard<std::mutex> lock(seeding);
            Verilated::threadContextp(&world->context);
            const Vtop top(&world->context, "top");
            note_variables(world);
        }
        legend = nullptr;
        noted.clear();
        scivia_free(world);
        return lines.str();
    }();
    return text.c_str();
}
