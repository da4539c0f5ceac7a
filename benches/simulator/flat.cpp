// Clocks the whole `cluster` module with recorded host inputs, and does nothing else.
// nodes.h has a NODE(prefix) for each. It prints the seconds from the cycle given on, and the beats to the hosts.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "Vtop.h"

// As `Inputs` in flat.rs.
struct Inputs {
    uint64_t data;
    uint8_t keep, last, valid, ready, reset, unused[3];
};

int main(int, char** argv) {
    std::vector<Inputs> all;
    FILE* file = std::fopen(argv[1], "rb");
    for (Inputs one; std::fread(&one, sizeof one, 1, file);) all.push_back(one);

    VerilatedContext context;
    Vtop top(&context);
    auto start = std::chrono::steady_clock::now();
    long first = std::atol(argv[2]), cycle = 0, beats = 0;
    for (auto next = all.begin(); next != all.end(); cycle++) {
        if (cycle == first) start = std::chrono::steady_clock::now();
        top.rst = next->reset;
#define NODE(n) \
    top.n##_s_axis_pcie_tdata = next->data, top.n##_s_axis_pcie_tkeep = next->keep; \
    top.n##_s_axis_pcie_tlast = next->last, top.n##_s_axis_pcie_tvalid = next->valid; \
    top.n##_m_axis_pcie_tready = next++->ready;
#include "nodes.h"
#undef NODE
        top.clk = 0;
        top.eval();
#define NODE(n) beats += !top.rst && top.n##_m_axis_pcie_tvalid && top.n##_m_axis_pcie_tready;
#include "nodes.h"
        top.clk = 1;
        top.eval();
    }
    std::printf("%f %ld", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), beats);
}
