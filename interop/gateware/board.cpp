// Serves one command, and then replays the writes that it has saved.
#include "Vboard.h"
#include "rocecm_bench.h"

int main(int, char **argv) {
    Vboard top;
    rocecm::Bench bench(top, top.clk, 1000);
    bench.reset_n = top.rst_n;
    bench.to_design = {2, top.rx_tdata, {}, top.rx_tvalid, top.rx_tready, top.rx_tlast};
    bench.from_design = {2, top.tx_tdata, {}, top.tx_tvalid, top.tx_tready, top.tx_tlast};
    bench.registers = ROCECM_AXI_LITE(top, s_);
    bench.stall = 0.5;
    int status = bench.run(argv[1]);
    try {
        bench.replay(argv[2]);
        bench.write(0x40, 1);
    } catch (const std::runtime_error &error) {
        std::printf("refused: %s\n", error.what());
    }
    return status;
}
