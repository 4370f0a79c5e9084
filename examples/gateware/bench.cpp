// Attaches the example to rocecm, in Verilator. The Makefile defines BYTES and PERIOD_NS.
#include "Vcm_listener.h"
#include "rocecm_bench.h"

int main(int argc, char **argv) {
    Vcm_listener top;
    rocecm::Bench bench(top, top.clk, PERIOD_NS);
    bench.reset = top.rst;
    bench.to_design = ROCECM_STREAM(top, rx_, BYTES);
    bench.from_design = ROCECM_STREAM(top, tx_, BYTES);
    bench.stall = 0.25;
    return bench.run(argc > 1 ? argv[1] : "sim.sock");
}
