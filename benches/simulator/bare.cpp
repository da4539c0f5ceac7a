// Clocks a 2D torus with recorded inputs, and does nothing else. It prints the seconds from the first
// cycle on, and the beats to the hosts.
//
// nodes.h has a NODE(number) for each. With FLAT the top module is the whole cluster; without, a node.
// Usage: Vtop INPUTS FIRST_CYCLE HEAD_START_CYCLE HEAD_START_TICKS

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "Vtop.h"
#include "verilated_syms.h"

// As `INPUTS` in bare.rs.
struct Inputs {
    uint64_t data, keep, last, valid, ready, reset, data0, flag0, data1, flag1;
};

int main(int, char** argv) {
    std::vector<Inputs> all;
    FILE* file = std::fopen(argv[1], "rb");
    for (Inputs one; std::fread(&one, sizeof one, 1, file);) all.push_back(one);

    VerilatedContext context;
#ifdef FLAT
    Vtop top(&context);
#else
    std::vector<Vtop*> nodes;
#define NODE(n) nodes.push_back(new Vtop(&context, #n)), nodes[n]->node_id = n;
#include "nodes.h"
#endif
    auto start = std::chrono::steady_clock::now();
    long first = std::atol(argv[2]), skip = std::atol(argv[3]), cycle = 0, beats = 0;
    for (auto next = all.begin(); next != all.end(); cycle++) {
        if (cycle == first) start = std::chrono::steady_clock::now();
        if (cycle == skip)
            for (const auto& named : *context.scopeNameMap())
                if (auto* ticks = named.second->varFind("elapsed")) *(uint16_t*)ticks->datap() += std::atoi(argv[4]);
#ifdef FLAT
        top.rst = next->reset, top.clk = 0;
#define NODE(i) \
    top.n##i##_s_axis_pcie_tdata = next->data, top.n##i##_s_axis_pcie_tkeep = next->keep; \
    top.n##i##_s_axis_pcie_tlast = next->last, top.n##i##_s_axis_pcie_tvalid = next->valid; \
    top.n##i##_m_axis_pcie_tready = next++->ready;
#include "nodes.h"
        top.eval();
#undef NODE
#define NODE(i) beats += !top.rst && top.n##i##_m_axis_pcie_tvalid && top.n##i##_m_axis_pcie_tready;
#include "nodes.h"
        top.clk = 1;
        top.eval();
#else
        for (Vtop* top : nodes) {
            top->s_axis_pcie_tdata = next->data, top->s_axis_pcie_tkeep = next->keep;
            top->s_axis_pcie_tlast = next->last, top->s_axis_pcie_tvalid = next->valid;
            top->link0_rx_data = next->data0, top->link0_rx_flag = next->flag0;
            top->link1_rx_data = next->data1, top->link1_rx_flag = next->flag1;
            top->m_axis_pcie_tready = next->ready, top->rst = next++->reset, top->clk = 0;
            top->eval();
            beats += !top->rst && top->m_axis_pcie_tvalid && top->m_axis_pcie_tready;
            top->clk = 1;
            top->eval();
        }
#endif
    }
    std::printf("%f %ld", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), beats);
}
